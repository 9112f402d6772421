name: Skill Lab, sharded
on: pull_request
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
      - uses: OWNER/skill-lab@main
        with:
          anthropic-api-key: ${{ secrets.ANTHROPIC_API_KEY }}
          shard: ${{ matrix.index }}/4
  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: OWNER/skill-lab@main
        with:
          merge: true
