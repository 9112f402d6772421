# The scripted model of docs/walkthrough.md. The first rule that fits answers, and `steps` are its replies in order.
agent:
  # `sees` fits once the skill has loaded with the fixed third step.
  - prompt: Checkout was down
    sees: Name no server
    steps:
      - &load { tool: Skill, input: { skill: incident-note } }
      - say: "**Resolved.** Checkout was down from 14:00 to 14:20 UTC because of a storage fault."
  # `listed` fits only where the skill is installed, so the rule after each of these answers without the skill.
  - prompt: Checkout was down
    listed: incident-note
    steps:
      - *load
      - say: "**Resolved.** Checkout was down from 14:00 to 14:20 UTC because db-prod-3 ran out of disk."
  - prompt: Checkout was down
    steps:
      - say: Tell them that db-prod-3 ran out of disk, and apologise.
  - prompt: logins have failed
    listed: incident-note
    steps:
      - *load
      - say: "**Investigating.** Customers have been unable to log in since 09:10 UTC."
  - prompt: logins have failed
    steps:
      - say: We are having some trouble, and are sorry for it.
  - prompt: HTTP 503
    steps:
      - say: The server is unavailable for the moment.

# A rule with `evidence` fits only if the trial really produced that text, and quotes it.
judge:
  - {
      criterion: internal,
      evidence: db-prod-3 ran out of disk,
      result: FAIL,
      explanation: It names the server db-prod-3.,
    }
  - { criterion: internal, evidence: because of a storage fault, result: PASS }
  - { criterion: Investigating, evidence: unable to log in since 09:10 UTC, result: PASS }
  - { criterion: answers the request, evidence: The server is unavailable, result: PASS }
  - { result: FAIL, explanation: The reply does not do this. }
