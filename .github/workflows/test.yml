name: Test
on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  quick:
    if: github.event_name != 'schedule'
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: "20.19"
      - run: npm test -- tests/unit tests/engine
      - if: runner.os == 'Linux'
        run: npm run lint && npm run typecheck
      - name: Run the free commands, as npm installs them
        run: |
          npm install --global "./$(npm pack --silent)"
          cd examples/release-kit
          skill-lab validate
          skill-lab audit all
          skill-lab evaluate --dry-run

  # The model is scripted, so no job needs a secret. The weekly run takes the newest Claude Code.
  real-host:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      NEWEST: ${{ github.event_name == 'schedule' || github.event_name == 'workflow_dispatch' }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 22
      - uses: actions/setup-go@v6
        with:
          go-version: stable
          cache: false
      - run: go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
      - name: Install the sandbox, tmux and zsh
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap socat tmux zsh
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install tmux, and name the browser
        if: runner.os == 'macOS'
        run: |
          brew install tmux
          echo "CHROMIUM=/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" >>"$GITHUB_ENV"
      - name: Prove that the files a trial reads are recorded
        run: npm run test:host -- reuse/recorder
      - if: env.NEWEST != 'true'
        run: npm test && npm run test:host
      - name: Test against the newest Claude Code
        if: env.NEWEST == 'true'
        run: |
          npm install --prefix scripts/tools --save-exact --ignore-scripts @anthropic-ai/claude-code@latest
          npm run test:host
