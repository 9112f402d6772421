/** An entry of `routing.json`. A list of prompts is in English. */
export function entry(skill, prompts, extra = {}) {
  return { skill, prompts: Array.isArray(prompts) ? { en: prompts } : prompts, ...extra };
}

export function call(skill) {
  return { tool: 'Skill', input: { skill } };
}

/** An agent that gives each prompt its own replies in order, and then ends its turn. */
export function byPrompt(replies) {
  return (request) => {
    const reply = [replies[request.prompt] ?? []].flat()[request.step] ?? 'Done.';
    return typeof reply === 'function' ? reply(request) : reply;
  };
}

const wordsOf = (text) => text.toLowerCase().match(/\p{L}{5,}/gu) ?? [];

/** An agent that calls the skill of `demo` whose description, as it was sent, shares the most long words with the prompt. */
export function byListing({ prompt, skills, step }) {
  const [best] = Object.entries(skills)
    .filter(([name]) => name.startsWith('demo:'))
    .map(([name, text]) => ({ name, shared: wordsOf(prompt).filter((word) => wordsOf(text).includes(word)).length }))
    .sort((a, b) => b.shared - a.shared);
  return step === 0 && best?.shared ? call(best.name) : 'Done.';
}
