// A model that does well only when a skill's body has reached it, and a judge that goes by the reply.
const AIDED = 'Ahoy, as the skill says.';
/** Each host puts these before a skill that was invoked by name. */
const INVOKED = /Base directory for this skill|<skill>/;

export default ({ schema, text, prompt, skills, step }) => {
  if (schema) {
    const verdict = text.includes(AIDED)
      ? { basis: 'quote', quotes: [AIDED], result: 'PASS' }
      : { basis: 'absence', quotes: [], result: 'FAIL' };
    const ids = schema.properties.criteria.items.properties.id;
    return {
      json: {
        criteria: (ids.enum ?? [ids.const]).map((id) => ({ id, explanation: 'Scripted.', ...verdict })),
        notes: '',
      },
    };
  }
  if (prompt.includes('2+2')) return '4';
  if (step === 0 && 'demo:greet' in skills) return { tool: 'Skill', input: { skill: 'demo:greet' } };
  return INVOKED.test(text) || text.includes('Begin the greeting with') ? AIDED : 'Hello.';
};
