schema_version: "1.1"
name: from-issue

# `claude plugin eval` ignores this key, so the case runs in both tools.
skill_lab:
  graders:
    - { name: english, type: language, expect: en }
