import * as z from 'zod';
import { guessModel } from '../../lib/llm/prices.ts';
import { isProbe } from '../../lib/model/actions.ts';
import { findSkill, leadingCommand } from '../../lib/model/plugin.ts';
import { callTool, fakeHost, listingOf } from './fake-host.ts';
import { read } from './project.ts';

/** What the fake host makes of an API's error, which it never meets. */
function failureFor({ status, message = `Scripted error ${status}` }) {
  const kind = { 401: 'login', 429: /usage limit/.test(message) ? 'usage-limit' : 'rate-limit' }[status] ?? 'api';
  const outage = kind === 'rate-limit' || status >= 500;
  return { kind, message: `${status} ${message}`, from_api: true, request_id: null, outage };
}

/**
 * The fake host, driven by the functions that script a real one: see `script` in model.ts. A trial costs $0.01, and
 * a question $0.001. It knows skills, Read and Write; it runs no hook, command, agent or server, and asks no permission.
 */
export function scriptedHost(model) {
  const conversations = new WeakMap();
  const respond = async (name, parts) => {
    const blank = { body: { model: name }, schema: null, step: 0, cwd: '', skills: {}, toolResults: [] };
    const reply = await model.respond({ ...blank, ...parts });
    return typeof reply === 'string' ? { say: reply } : reply;
  };
  return fakeHost({
    fullId: guessModel,
    async trial(request, turn) {
      const { arm, action, workspace } = request;
      const typed = [arm.prompt, ...arm.turns].slice(0, turn + 1);
      const past = conversations.get(request) ?? { step: 0, shown: [], toolResults: [] };
      conversations.set(request, past);
      const trial = { calls: [] };
      const load = (name, via) => {
        const skill = arm.plugin && name && findSkill(arm.plugin, name);
        if (!skill) return;
        Object.assign(trial, { skill: name, via });
        past.shown.push(read(skill.file));
      };
      load(leadingCommand(typed.at(-1))?.name, 'slash');
      for (;;) {
        const skills = listingOf(arm);
        const reply = await respond(request.model, {
          prompt: typed.join('\n'),
          text: [...Object.entries(skills).flat(), ...typed, ...past.shown, ...past.toolResults].join('\n'),
          step: past.step++,
          cwd: workspace.cwd,
          root: request.target?.root,
          skills,
          toolResults: [...past.toolResults],
        });
        if (reply.error) return { failure: failureFor(reply.error) };
        if (!reply.tool) return { ...trial, say: reply.say };
        if (reply.tool === 'Skill') {
          load(reply.input.skill, 'tool');
          if (isProbe(action.kind)) return trial;
        } else {
          trial.calls.push(callTool(reply.tool, reply.input, request));
          past.toolResults.push(trial.calls.at(-1).output);
        }
      }
    },
    async ask({ model: name, system, shared, parts, schema }) {
      const prompt = [shared, ...parts.map(({ text }) => text ?? '')].join('\n');
      const { json, error } = await respond(name, {
        prompt,
        text: `${system}\n${prompt}`,
        schema: z.toJSONSchema(schema),
      });
      return { value: json, failure: error ? failureFor(error) : null, costUsd: error ? 0 : 0.001 };
    },
  });
}
