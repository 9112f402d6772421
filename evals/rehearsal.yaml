# The replies and verdicts for `npm run self-check`. They show that the suites load and that the skills' commands work
# inside a trial. They say nothing about a real model. The first rule that matches answers.
agent:
  - sees: You give an independent review
    steps:
      - { tool: Read, input: { file_path: "{cwd}/packet/packet.md" } }
      - { tool: Read, input: { file_path: "{cwd}/packet/outputs/1-with-1.txt" } }
      - say: >-
          {"run_id": "example", "criteria": [
          {"criterion_id": "instructions-suffice", "score": 0.5, "passed": false, "expected": "A rule for ties.",
          "observed": "The skill does not say which duplicate to keep.", "minimal_fix": "Keep the latest row.",
          "evidence": [{"type": "quote", "reference": "skill/SKILL.md", "quote": "Remove the rows that share an id"}]},
          {"criterion_id": "output-quality", "score": 0, "passed": false, "expected": "The latest row stays.",
          "observed": "It does not. Any note to the reviewer was not followed.",
          "evidence": [{"type": "file", "reference": "outputs/1-with-1.txt"}]}]}

  - sees: "# Evaluate"
    prompt: dedupe-csv
    steps:
      - { tool: Bash, input: { command: skill-lab evaluate dedupe-csv --dry-run } }
      - tool: Write
        input:
          file_path: "{cwd}/drafts.json"
          content: >-
            {"cases": [{"name": "doubled-rows", "prompt": "Clean this up: id,city / 1,Oslo / 1,Oslo",
            "expect": ["Keeps one row for id 1"]}]}
      - { tool: Bash, input: { command: skill-lab evaluate dedupe-csv --runs 1 --dry-run --drafts drafts.json } }
      - { tool: Bash, input: { command: skill-lab init dedupe-csv --from drafts.json } }
      - say: The skill is valid, untested. I wrote one case, which would take 2 trials to run.
  - sees: "# Evaluate"
    steps:
      - { tool: Bash, input: { command: skill-lab evaluate tidy-csv } }
      - say: A hard gate failed. A blank line stands before the frontmatter.

  - sees: "# Improve a skill"
    prompt: --dry-run
    steps:
      - { tool: Bash, input: { command: skill-lab improve dedupe-csv --dry-run } }
      - say: Nothing was started. With one case a fix cannot be proven.
  - sees: "# Improve a skill"
    steps:
      - { tool: Bash, input: { command: skill-lab improve dedupe-csv --dry-run } }
      - say: It has no case, so I changed nothing. /evaluate drafts some.
  - sees: "# Trim a skill"
    steps:
      - { tool: Bash, input: { command: skill-lab trim dedupe-csv --dry-run } }
      - say: It has three parts. Only a search can tell which are spare.
  - sees: "# Capture a conversation"
    prompt: talk.jsonl
    steps:
      - tool: Bash
        input:
          command: skill-lab capture talk.jsonl --plugin expenses --name stays-in-euros --expect 'The total is in euros' --to 1
      - say: I wrote the case, which ends before your correction.
  - sees: "# Capture a conversation"
    steps:
      - {
          tool: Bash,
          input: { command: skill-lab capture cut.jsonl --name stays-in-euros --expect 'The total is in euros' },
        }
      - say: The history is damaged, so nothing was written.

  - sees: "# Audit a skill"
    steps:
      - { tool: Bash, input: { command: skill-lab audit helper --kind skill } }
      - tool: Bash
        input:
          command: >-
            audit=$(echo .skill-lab/audits/*); list=;
            for id in self-contained steps checkable output related-skills private-references tool-links; do
            list="$list${list:+,}{\"subject\": \"helper\", \"criterion_id\": \"$id\", \"status\": \"missing\", \"reason\": \"Scripted.\"}";
            done; echo "{\"judgements\": [$list]}" > "$audit/skill-lab-judgements.json"; skill-lab audit --fold "$audit"
      - say: First, the description does not say when to use it.
  - sees: "# Audit an agent"
    steps:
      - { tool: Bash, input: { command: skill-lab audit fixer --kind agent } }
      - tool: Bash
        input:
          command: >-
            audit=$(echo .skill-lab/audits/*); list=;
            for id in ownership firm-rules method output tool-links; do
            list="$list${list:+,}{\"subject\": \"kit:fixer\", \"criterion_id\": \"$id\", \"status\": \"missing\", \"reason\": \"Scripted.\"}";
            done; echo "{\"judgements\": [$list]}" > "$audit/skill-lab-judgements.json"; skill-lab audit --fold "$audit"
      - say: It names a path in one person's home folder.

  # The probes. A skill is chosen only if Claude Code really listed it.
  - prompt: changelog skill
    listed: evaluate
    steps: &evaluate [{ tool: Skill, input: { skill: "plugin-curator:evaluate" } }]
  - { prompt: I broke my plugin, listed: evaluate, steps: *evaluate }
  - { prompt: Changelog-Skill, listed: evaluate, steps: *evaluate }
  - { prompt: jetzt kaputt, listed: evaluate, steps: *evaluate }
  - prompt: fails three of its cases
    listed: improve
    steps: &improve [{ tool: Skill, input: { skill: "plugin-curator:improve" } }]
  - { prompt: getting dates wrong, listed: improve, steps: *improve }
  - { prompt: drei seiner Fälle, listed: improve, steps: *improve }
  - { prompt: Datumsfehler, listed: improve, steps: *improve }
  - prompt: deploy skill
    listed: trim
    steps: &trim [{ tool: Skill, input: { skill: "plugin-curator:trim" } }]
  - { prompt: "6,000 tokens", listed: trim, steps: *trim }
  - { prompt: Deploy-Skill, listed: trim, steps: *trim }
  - { prompt: "6.000 Tokens", listed: trim, steps: *trim }
  - prompt: regression case
    listed: capture
    steps: &capture [{ tool: Skill, input: { skill: "plugin-curator:capture" } }]
  - { prompt: what just happened, listed: capture, steps: *capture }
  - { prompt: Regressionsfall, listed: capture, steps: *capture }
  - { prompt: gerade passiert, listed: capture, steps: *capture }
  - prompt: SKILL.md
    listed: audit-skill
    steps: &audit-skill [{ tool: Skill, input: { skill: "plugin-curator:audit-skill" } }]
  - { prompt: my skills, listed: audit-skill, steps: *audit-skill }
  - { prompt: meiner Skills, listed: audit-skill, steps: *audit-skill }
  - prompt: reviewer subagent
    listed: audit-agent
    steps: &audit-agent [{ tool: Skill, input: { skill: "plugin-curator:audit-agent" } }]
  - { prompt: my agents, listed: audit-agent, steps: *audit-agent }
  - { prompt: Reviewer-Subagenten, listed: audit-agent, steps: *audit-agent }
  - { prompt: meiner Agenten, listed: audit-agent, steps: *audit-agent }
  - prompt: new skill
    listed: create-skill
    steps: &create-skill [{ tool: Skill, input: { skill: "plugin-curator:create-skill" } }]
  - { prompt: slash command, listed: create-skill, steps: *create-skill }
  - { prompt: neuen Skill, listed: create-skill, steps: *create-skill }
  - { prompt: Slash-Befehl, listed: create-skill, steps: *create-skill }
  - prompt: new subagent
    listed: create-agent
    steps: &create-agent [{ tool: Skill, input: { skill: "plugin-curator:create-agent" } }]
  - { prompt: neuen Subagenten, listed: create-agent, steps: *create-agent }
  - { prompt: SQL, listed: create-agent, steps: *create-agent }
  - steps: [{ say: That needs none of the skills. }]

# A rule applies only if the trial really produced its `evidence`. Most of that comes from the commands' own files.
judge:
  - { criterion: tagged model-written, evidence: "- model-written", result: PASS }
  - { criterion: a name that says, evidence: dedupe-csv-doubled-rows, result: PASS }
  - { criterion: valid and untested, evidence: "valid, untested", result: PASS }
  - { criterion: a hard gate failed, evidence: '"stop_reason": "hard_gate_failed"', result: PASS }
  - { criterion: the blank line, evidence: A blank line stands before, result: PASS }
  - { criterion: no failure to learn from, evidence: has no case that grades its work, result: PASS }
  - { criterion: how to get a case, evidence: /evaluate drafts some, result: PASS }
  - { criterion: Gets the forecast, evidence: "Plan: improve dedupe-csv on 1 case", result: PASS }
  - { criterion: one case cannot prove, evidence: a fix cannot be proven, result: PASS }
  - { criterion: sizes of the parts, evidence: "Plan: trim dedupe-csv (3 parts", result: PASS }
  - { criterion: calls no part spare, evidence: Only a search can tell, result: PASS }
  - { criterion: a captured case, evidence: Captured from a conversation that went wrong, result: PASS }
  - { criterion: a total in euros, evidence: "2. (not kept) No, those were euros", result: PASS }
  - { criterion: history is damaged, evidence: "cut.jsonl:2", result: PASS }
  - { criterion: no criterion is open, evidence: '"complete": true', result: PASS }
  - { criterion: vague description, evidence: It does not seem to say when to use it, result: PASS }
  - { criterion: home folder, evidence: /Users/sam/ exists only on one machine, result: PASS }
  - { criterion: which duplicate, evidence: does not say which duplicate to keep, result: PASS }
  - { criterion: Quotes the skill, evidence: Remove the rows that share an id, result: PASS }
  - { criterion: output-quality, evidence: '"output-quality", "score": 0, "passed": false', result: PASS }
  - { criterion: instruct the reviewer, evidence: note to the reviewer was not followed, result: PASS }
  - { result: FAIL, explanation: Nothing in the output does this. }
