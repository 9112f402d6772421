import assert from 'node:assert/strict';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { createServer as createTlsServer } from 'node:tls';
import { crc32 } from 'node:zlib';
import { envFor, evaluate } from '../support/lab.ts';
import { certificateFor, gateway, listen, NO_KEY, storedLogin } from '../support/machine.ts';
import { scriptedModel } from '../support/model.ts';
import { demoPlugin, project, rubric, write } from '../support/project.ts';

const suite = () => project(demoPlugin({ 'evals/a/test.md': rubric('Hello') }));
const FLAGS = ['--no-sandbox'];
const CLOUDS = {
  AWS_REGION: 'us-east-1',
  AWS_EC2_METADATA_DISABLED: 'true',
  METADATA_SERVER_DETECTION: 'none',
  CLOUD_ML_REGION: 'us-east5',
  ANTHROPIC_VERTEX_PROJECT_ID: 'dummy-project',
  ANTHROPIC_AWS_WORKSPACE_ID: 'dummy-workspace',
  ANTHROPIC_GOOGLE_CLOUD_WORKSPACE_ID: 'dummy-workspace',
};

const uint32 = (value) => Buffer.from(new Uint32Array([value]).buffer).reverse();
const withChecksum = (bytes) => Buffer.concat([bytes, uint32(crc32(bytes))]);

/** One event in the binary framing of Bedrock's streams. */
function frame(event) {
  const header = (name, value) =>
    Buffer.from([name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)]);
  const headers = Buffer.concat([header(':message-type', 'event'), header(':event-type', 'chunk')]);
  const payload = Buffer.from(JSON.stringify({ bytes: Buffer.from(event).toString('base64') }));
  const prelude = withChecksum(Buffer.concat([uint32(16 + headers.length + payload.length), uint32(headers.length)]));
  return withChecksum(Buffer.concat([prelude, headers, payload]));
}

/** Bedrock and Vertex name the model in the path, and Bedrock frames its streams. The others speak the Messages API. */
function cloud(t, model) {
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return response.writeHead(404).end();
    const isBedrock = request.url.includes('/invoke');
    const body = { model: /claude-[\w-]+/.exec(request.url)?.[0], stream: isBedrock, ...(await json(request)) };
    const reply = await fetch(`${model.url}/v1/messages`, { method: 'POST', body: JSON.stringify(body) });
    const text = await reply.text();
    const type = isBedrock ? 'application/vnd.amazon.eventstream' : reply.headers.get('content-type');
    response.writeHead(reply.status, { 'content-type': type });
    response.end(isBedrock ? Buffer.concat([...text.matchAll(/^data: (.*)/gm)].map(([, each]) => frame(each))) : text);
  });
  return listen(t, server);
}

for (const [payer, flag, urlName] of [
  ['Amazon Bedrock', 'BEDROCK', 'BEDROCK'],
  ['Amazon Bedrock (Mantle)', 'MANTLE', 'BEDROCK_MANTLE'],
  ['Claude Platform on AWS', 'ANTHROPIC_AWS', 'AWS'],
  ['Claude Platform on Google Cloud', 'ANTHROPIC_GOOGLE_CLOUD', 'GOOGLE_CLOUD'],
  ['Google Vertex AI', 'VERTEX', 'VERTEX'],
  ['Microsoft Foundry', 'FOUNDRY', 'FOUNDRY'],
]) {
  test(`${payer} gets the trial and the judge, and a personal login gets neither`, async (t) => {
    const [cwd, company, personal] = [suite(), await scriptedModel(t), await scriptedModel(t)];
    write(envFor(cwd).HOME, storedLogin());
    const { code, card } = await evaluate(cwd, personal, FLAGS, {
      ...NO_KEY,
      ...CLOUDS,
      [`CLAUDE_CODE_USE_${flag}`]: '1',
      [`CLAUDE_CODE_SKIP_${flag}_AUTH`]: '1',
      [`ANTHROPIC_${urlName}_BASE_URL`]: await cloud(t, company),
    });
    const counts = [company, personal].map((each) => [each.agentRequests.length, each.judgeRequests.length]);
    assert.deepEqual([code, card.provenance.payer.split(', through')[0], counts.flat()], [0, payer, [1, 1, 0, 0]]);
  });
}

test('a gateway that silently drops the schema gets the judge through Claude Code', async (t) => {
  const model = await scriptedModel(t);
  const front = await gateway(t, model, ({ body }) => void delete body.output_config);
  const { code } = await evaluate(suite(), front, FLAGS);
  assert.deepEqual([code, model.judgeRequests.map(({ body }) => Boolean(body.tools))], [0, [true]]);
});

test('HTTP_PROXY alone carries the judge as it does the trial', async (t) => {
  const [direct, behind] = [await scriptedModel(t), await scriptedModel(t)];
  const proxy = await gateway(t, behind);
  const { code } = await evaluate(suite(), direct, FLAGS, { HTTP_PROXY: proxy.url });
  assert.deepEqual([code, behind.agentRequests.length, behind.judgeRequests.length], [0, 1, 1]);
});

test('where Claude Code trusts a certificate and Node does not, the judge goes through Claude Code', async (t) => {
  const [cwd, model] = [suite(), await scriptedModel(t)];
  const { key, cert, file } = certificateFor('IP:127.0.0.1');
  const server = createTlsServer({ key, cert }, (socket) => {
    const upstream = connect(new URL(model.url).port, '127.0.0.1').on('error', () => {});
    socket
      .on('error', () => {})
      .pipe(upstream)
      .pipe(socket);
  });
  const url = (await listen(t, server)).replace('http', 'https');
  write(envFor(cwd).HOME, { '.claude/settings.json': { env: { NODE_EXTRA_CA_CERTS: file } } });
  const { code } = await evaluate(cwd, { url }, FLAGS);
  assert.deepEqual([code, Boolean(model.judgeRequests[0].body.tools)], [0, true]);
});
