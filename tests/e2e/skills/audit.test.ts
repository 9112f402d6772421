import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { judgementsSchema } from '../../../lib/model/audit.ts';
import { scriptedModel } from '../../support/model.ts';
import { demoPlugin, project, read, skillFile } from '../../support/project.ts';
import { actor, jsonBlocks, readTool, typeIn } from '../../support/session.ts';

const AWKWARD = 'Say "$(hi)" and `bow`; it\'s {"polite": true}.';

for (const [kind, args, name] of [
  ['skill', 'greet', 'greet'],
  ['agent', 'all', 'porter'],
]) {
  test(`/plugin-curator:audit-${kind} hands in its judgements with no permission prompt`, async (t) => {
    const cwd = project(
      demoPlugin({
        'skills/greet/SKILL.md': skillFile('greet', { body: AWKWARD }),
        'agents/porter.md': skillFile('porter', { body: AWKWARD }),
      }),
    );
    const claude = actor(function* ({ run, sent }) {
      const checked = yield run(/--kind/, { args });
      const [, audit] = /^Scorecard: (.*)\/scorecard.json/m.exec(checked);
      const guide = yield readTool(/`(\/[^`]*judging\.md)`/.exec(sent())[1]);
      judgementsSchema.parse(jsonBlocks(guide)[0]);
      const judgements = [...checked.matchAll(/^open +([\w-]+):/gm)].map(([, criterion_id]) => ({
        subject: `demo:${name}`,
        criterion_id,
        status: criterion_id === 'output' ? 'missing' : 'met',
        reason: 'Scripted.',
        quotes: [AWKWARD],
      }));
      const file_path = join(cwd, audit, /`<audit>\/(\S+)`/.exec(sent())[1]);
      yield { tool: 'Write', input: { file_path, content: JSON.stringify({ judgements }) } };
      return yield run(/--fold/, { audit });
    });
    const model = await scriptedModel(t, { agent: claude.respond });
    const { prompts, result } = await typeIn(`/plugin-curator:audit-${kind} ${args}`, { cwd, model });

    claude.check();
    assert.deepEqual([prompts, claude.unused()], [[], []]);
    assert.match(result.result, new RegExp(`^${kind} demo:${name}: \\d/\\d, needs-work[^]*1\\. \\S+ \\(output\\)`));
    assert.equal(JSON.parse(read(cwd, /^Scorecard: (.*)$/m.exec(result.result)[1])).complete, true);
  });
}
