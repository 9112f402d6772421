name: Skill Lab
on:
  pull_request:
  # Trials made on the main branch are cached for every pull request to reuse.
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  evaluate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - uses: OWNER/skill-lab@main
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          max-cost-usd: 10
