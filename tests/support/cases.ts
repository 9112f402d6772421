/** A `claude plugin eval` case whose reply must hold "Ahoy". `more` adds files to its folder. */
export function ahoyCase(name, prompt, more = {}) {
  const files = {
    'prompt.md': `---\nallowed_tools: [Skill, Read]\nruns: 1\n---\n${prompt}\n`,
    'graders/ahoy.md': '---\ntype: regex\npattern: Ahoy\n---\n',
    ...more,
  };
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [`evals/${name}/${path}`, text]));
}

export function judgedBy(criterion) {
  return { 'graders/tone.md': `---\ntype: llm\n---\n${criterion}\n` };
}

/** Runs `work`, and adds to its result how many requests the model got meanwhile. */
export async function counted(model, work) {
  const [agent, judge] = [model.agentRequests.length, model.judgeRequests.length];
  const result = await work();
  return Object.assign(result, { requests: [model.agentRequests.length - agent, model.judgeRequests.length - judge] });
}
