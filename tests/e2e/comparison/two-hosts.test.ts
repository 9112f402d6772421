import assert from 'node:assert/strict';
import { test } from 'node:test';
import { readJudgeRequest } from '../../../lib/grade/judge-prompt.ts';
import { startResponsesModel } from '../../../lib/hosts/codex/scripted-model.ts';
import { ahoyCase, judgedBy } from '../../support/cases.ts';
import { lab } from '../../support/lab.ts';
import { scriptedModel, verdicts } from '../../support/model.ts';
import { allText, demoPlugin, project, temporaryFolder, write } from '../../support/project.ts';

const KEY = 'dummy-key-of-the-codex-provider';

test("Claude Code and Codex run side by side under one judge, and Codex's usage limit loses nothing", async (t) => {
  const cwd = project(demoPlugin(ahoyCase('hi', 'Greet me.', judgedBy('It greets.'))));
  const model = await scriptedModel(t);
  const codex = { reply: { error: { status: 429, message: 'You hit your usage limit.' } }, asked: [] };
  const provider = await startResponsesModel((request) => {
    const judged = request.schema && readJudgeRequest(request.prompt);
    codex.asked.push(`${judged ? 'judge' : 'trial'} ${request.body.model}`);
    return judged ? verdicts(judged) : codex.reply;
  });
  t.after(() => provider.close());
  const config = `model_provider = "local"\n[model_providers.local]\nname = "local"\nbase_url = "${provider.url}/v1"\nenv_key = "LOCAL_KEY"\n`;
  const env = { CODEX_HOME: write(temporaryFolder(), { 'config.toml': config }), LOCAL_KEY: KEY };
  const evaluate = (...args) => lab(['evaluate', ...args, '--json'], { cwd, model, env });
  const both = ['--models', 'codex:gpt-x,haiku', '--ablation', 'none', '--votes', '1'];
  const asked = () => [model.agentRequests.length, model.judgeRequests.length, codex.asked.splice(0)];

  const stopped = await evaluate(...both);
  assert.deepEqual([stopped.code, stopped.json.skills[0].passing], [4, ['haiku']], stopped.stderr);
  assert.match(stopped.text, /Every model has the same judge: sonnet on Claude Code/);
  assert.deepEqual(asked(), [1, 1, ['trial gpt-x']]);

  codex.reply = 'Ahoy.';
  const { code, json } = await evaluate('--resume');
  const [onCodex, onClaude] = json.models.map(({ scorecard }) => scorecard);
  assert.deepEqual([code, onCodex.provenance.host, onClaude.provenance.host], [0, 'codex', 'claude']);
  assert.equal(onCodex.cases[0].judge_model, onClaude.cases[0].judge_model);
  assert.deepEqual(asked(), [1, 2, ['trial gpt-x']]);
  const [{ cells, cheapest }] = json.skills;
  assert.deepEqual([cells[0].cost_usd, cells[0].tokens > 0, cheapest], [null, true, 'haiku']);

  const regraded = await evaluate(...both, '--judge-model', 'codex:gpt-j');
  assert.deepEqual([regraded.code, asked()], [0, [1, 2, ['judge gpt-j', 'judge gpt-j']]]);
  assert.ok(!allText(`${cwd}/.skill-lab`).includes(KEY));

  const capped = await evaluate(...both, '--max-cost-usd', '5');
  assert.deepEqual([capped.code, asked()], [3, [1, 2, []]]);
  assert.match(capped.text, /--max-cost-usd could not be kept/);
});
