name: Skill Lab
on:
  pull_request:
  # Trials made on the main branch are cached for every pull request to reuse.
  push:
    branches: [main]
# A run waits for the one before it, and reuses its trials.
concurrency: ${{ github.workflow }}-${{ github.ref }}
permissions:
  contents: read
  pull-requests: write # for the comment
jobs:
  evaluate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with: { fetch-depth: 2, persist-credentials: false }
      - uses: OWNER/skill-lab@main
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
