# shellcheck shell=bash
# For scripts that source Skill Lab's shell library. Works in Bash 3.2.

_skill_lab_root="$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd -P)"

# Usage: skill_lab_criteria_from_validate_report <validate.json> <run_id> <skill_name>
# Prints the report's findings as the input of skill-lab-aggregate. On bad input it exits the calling shell with 1.
skill_lab_criteria_from_validate_report() {
  "$_skill_lab_root/bin/skill-lab" compat criteria -- "${1-}" "${2-}" "${3-}" || exit 1
}
