import * as z from 'zod';
import { removeTree } from '../system/files.ts';
import type { Answer, AskContext, Question } from './ask.ts';
import type { Claude } from './environment.ts';
import { costOf, failureOf } from './outcome.ts';
import { runSession } from './session.ts';

export async function askThroughCli(claude: Claude, question: Question, context: AskContext): Promise<Answer> {
  // Claude Code refuses a schema that names draft 2020-12.
  const { $schema: _draft, ...schema } = z.toJSONSchema(question.schema);
  const folder = context.newFolder();
  try {
    const session = await runSession(claude, {
      cwd: folder,
      folder,
      model: question.model,
      prompt: [{ type: 'text', text: question.shared }, ...question.parts],
      tools: [],
      flags: { systemPrompt: question.system, jsonSchema: JSON.stringify(schema) },
      // Without the first, an `@path` in a trial's text would pull that file into the request.
      env: { CLAUDE_CODE_DISABLE_ATTACHMENTS: '1', MAX_STRUCTURED_OUTPUT_RETRIES: '2' },
      timeoutMs: question.timeoutMs,
      signal: context.signal,
      onRateLimit: context.onRateLimit,
    });
    const { result } = session.observer;
    const unusable = result?.subtype === 'error_max_structured_output_retries';
    return {
      value: result?.structured_output,
      failure: unusable ? null : failureOf(session, question.model),
      costUsd: costOf(session),
    };
  } finally {
    removeTree(folder);
  }
}
