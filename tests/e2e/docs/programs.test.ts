// The pages of earlier manuals that wire a hook or mock a server. See tests/contract/programs.test.ts.
import { lab } from '../../support/lab.ts';
import { scriptedModel } from '../../support/model.ts';
import { exampleReplies, testPrograms } from '../../support/programs.ts';

testPrograms('real', async (t) => {
  const model = await scriptedModel(t, exampleReplies());
  return (args, options) => lab(args, { ...options, model });
});
