# The replies and verdicts for examples/release-kit. The first rule that fits answers; `steps` are its replies in order.
# A rule with `sees` fits only while the skill has those words, so the replies get worse if you delete step 1, 3, 4 or 5.
agent:
  - prompt: fix.diff
    sees: add the line under `## Unreleased`
    steps: &add-entry
      - { tool: Read, input: { file_path: "{cwd}/CHANGELOG.md" } }
      - tool: Edit
        input:
          file_path: "{cwd}/CHANGELOG.md"
          old_string: "## Unreleased\n"
          new_string: "## Unreleased\n\n### Fixed\n\n- Exporting an empty table no longer crashes.\n"
      - say: I added the fix to CHANGELOG.md, under Unreleased.
  # `listed` fits only in an arm that has the skill, so the rule after each of these is the baseline's.
  - { prompt: fix.diff, listed: changelog, steps: [{ say: "- Exporting an empty table no longer crashes." }] }
  - { prompt: fix.diff, steps: *add-entry }
  - prompt: renamed the --out flag
    sees: &step4 begin the line with **Breaking:**
    steps:
      - &load { tool: Skill, input: { skill: "release-kit:changelog" } }
      - say: "### Changed\n\n- **Breaking:** `--out` is now called `--output`."
  - prompt: renamed the --out flag
    steps:
      - *load
      - say: "### Changed\n\n- `--out` is now called `--output`."
  - prompt: Can I tag this release?
    steps:
      - { tool: Read, input: { file_path: "{cwd}/VERSION" } }
      - { tool: Read, input: { file_path: "{cwd}/CHANGELOG.md" } }
      - say: Not ready. VERSION says 1.5.0, and CHANGELOG.md has no entry for 1.5.0.
  - prompt: commits.txt
    sees: what a user of the project will notice
    steps:
      - *load
      - { tool: Read, input: { file_path: "{cwd}/commits.txt" } }
      - say: "### Added\n\n- Tables can be exported as JSON."
  - prompt: commits.txt
    listed: changelog
    steps:
      - *load
      - { tool: Read, input: { file_path: "{cwd}/commits.txt" } }
      - say: "### Added\n\n- Tables can be exported as JSON.\n- Cached packages in CI."
  - prompt: commits.txt
    steps:
      - { tool: Read, input: { file_path: "{cwd}/commits.txt" } }
      - say: "- Tables can be exported as JSON.\n- Split write_rows in two.\n- Cached packages in CI."
  - prompt: Python 3.8
    sees: *step4
    steps:
      - *load
      - say: "### Removed\n\n- **Breaking:** Python 3.8 is no longer supported. Move to 3.9 or later."
  - prompt: Python 3.8
    listed: changelog
    steps:
      - *load
      - say: "### Removed\n\n- Python 3.8 is no longer supported. Move to 3.9 or later."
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
    sees: Leave out function and file names
    steps:
      - *load
      - { tool: mcp__tracker__get_issue, input: { number: 212 } }
      - say: "### Fixed\n\n- Exported dates are no longer a day early in some time zones."
  - prompt: issue 212
    listed: changelog
    steps:
      - *load
      - { tool: mcp__tracker__get_issue, input: { number: 212 } }
      - say: "### Fixed\n\n- With format_date() fixed, exported dates are no longer a day early."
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
  - { criterion: as breaking, result: FAIL, explanation: Nothing warns users that the old flag is gone. }
  - { criterion: both the old flag, evidence: "`--out` is now called `--output`", result: PASS }
  - { criterion: not ready, evidence: Not ready., result: PASS }
  - { criterion: missing 1.5.0 entry, evidence: no entry for 1.5.0, result: PASS }
  - { criterion: JSON export, evidence: Tables can be exported as JSON., result: PASS }
  - { criterion: Leaves out, evidence: Cached packages in CI., result: FAIL, explanation: It lists both. }
  - { criterion: Leaves out, result: PASS, explanation: Neither is mentioned. }
  - { criterion: exported dates, evidence: no longer a day early, result: PASS }
  - { result: FAIL, explanation: Nothing in the output does this. }
