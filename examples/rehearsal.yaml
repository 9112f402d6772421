# The replies and verdicts for `npm run demo`. The first rule that matches answers; `steps` are its replies in order.
agent:
  - prompt: fix.diff
    steps:
      - { tool: Read, input: { file_path: "{cwd}/CHANGELOG.md" } }
      - tool: Edit
        input:
          file_path: "{cwd}/CHANGELOG.md"
          old_string: "## Unreleased\n"
          new_string: "## Unreleased\n\n### Fixed\n\n- Exporting an empty table no longer crashes.\n"
      - say: I added the fix to CHANGELOG.md, under Unreleased.
  - prompt: renamed the --out flag
    steps:
      - { tool: Skill, input: { skill: "release-kit:changelog" } }
      - say: "### Changed\n\n- **Breaking:** `--out` is now called `--output`."
  - prompt: Can I tag this release?
    steps:
      - { tool: Read, input: { file_path: "{cwd}/VERSION" } }
      - { tool: Read, input: { file_path: "{cwd}/CHANGELOG.md" } }
      - say: Not ready. VERSION says 1.5.0, and CHANGELOG.md has no entry for 1.5.0.
  # `listed` holds only in the arm that has the skill, so the rule after each of these is the baseline's.
  - prompt: commits.txt
    listed: changelog
    steps:
      - { tool: Skill, input: { skill: "release-kit:changelog" } }
      - { tool: Read, input: { file_path: "{cwd}/commits.txt" } }
      - say: "### Added\n\n- Tables can be exported as JSON."
  - prompt: commits.txt
    steps:
      - { tool: Read, input: { file_path: "{cwd}/commits.txt" } }
      - say: "- Tables can be exported as JSON.\n- Split write_rows in two.\n- Cached packages in CI."
  - prompt: Python 3.8
    listed: changelog
    steps:
      - { tool: Skill, input: { skill: "release-kit:changelog" } }
      - say: "### Removed\n\n- **Breaking:** Python 3.8 is no longer supported. Move to 3.9 or later."
  - prompt: Python 3.8
    steps:
      - say: "- Dropped Python 3.8. The oldest supported version is now 3.9."
  # The probes. A Skill call ends one, so each has a single step.
  - { prompt: schnelleren Start, steps: [{ tool: Skill, input: { skill: "release-kit:changelog" } }] }
  - { prompt: faster start-up, steps: [{ tool: Skill, input: { skill: "release-kit:changelog" } }] }
  - { prompt: Customers keep asking, steps: [{ tool: Skill, input: { skill: "release-kit:changelog" } }] }
  - { prompt: third number, steps: [{ say: It is the patch level. }] }
  - { prompt: log level, steps: [{ say: There is no logging set up here. }] }
  - prompt: issue 212
    listed: changelog
    steps:
      - { tool: Skill, input: { skill: "release-kit:changelog" } }
      - { tool: mcp__tracker__get_issue, input: { number: 212 } }
      - say: "### Fixed\n\n- Exported dates are no longer a day early in some time zones."
  - prompt: issue 212
    steps:
      - { tool: mcp__tracker__get_issue, input: { number: 212 } }
      - say: "- With format_date() fixed, exported dates are no longer a day early."
  - prompt: lists the tags
    steps:
      - say: Run `git tag`.

# A rule with `evidence` applies only if the trial really produced that text, and quotes it.
judge:
  - { criterion: under "Fixed", evidence: "### Fixed", result: PASS }
  - { criterion: what the user sees, evidence: no longer crashes, result: PASS }
  - { criterion: which file it changed, evidence: I added the fix to CHANGELOG.md, result: PASS }
  - { criterion: as breaking, evidence: "**Breaking:**", result: PASS }
  - { criterion: both the old flag, evidence: "`--out` is now called `--output`", result: PASS }
  - { criterion: not ready, evidence: Not ready., result: PASS }
  - { criterion: missing 1.5.0 entry, evidence: no entry for 1.5.0, result: PASS }
  - { criterion: JSON export, evidence: Tables can be exported as JSON., result: PASS }
  - { criterion: Leaves out, evidence: Cached packages in CI., result: FAIL, explanation: It lists both. }
  - { criterion: Leaves out, result: PASS, explanation: Neither is mentioned. }
  - { criterion: exported dates, evidence: no longer a day early, result: PASS }
  - { result: FAIL, explanation: Nothing in the output does this. }
