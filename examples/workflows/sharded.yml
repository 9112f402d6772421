name: Skill Lab, sharded
on:
  pull_request:
  push:
    branches: [main]
concurrency: ${{ github.workflow }}-${{ github.ref }}
permissions:
  contents: read
jobs:
  shard:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        index: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v6
        with: { fetch-depth: 2, persist-credentials: false }
      - uses: OWNER/skill-lab@main
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          shard: ${{ matrix.index }}/4
  merge:
    needs: shard
    if: ${{ !cancelled() }}
    permissions:
      pull-requests: write # for the comment
    runs-on: ubuntu-24.04
    steps:
      - uses: OWNER/skill-lab@main
        with:
          merge: true
