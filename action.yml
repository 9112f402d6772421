name: Skill Lab
description: Validates Claude Code skills, agents and hooks, and tells whether a pull request broke them.
branding: { icon: check-circle, color: blue }

inputs:
  path:
    description: The marketplace, plugin or skill to evaluate.
    default: .
  anthropic-api-key:
    description: Pays for the trials. With neither this nor a token, only the free checks run.
    default: ""
  claude-code-oauth-token:
    description: A token from `claude setup-token`, in place of an API key.
    default: ""
  against:
    description: The branch, tag or commit to compare with. Empty compares with no plugin, as each suite's format does.
    default: ${{ github.base_ref }}
  max-cost-usd:
    description: The most that one job may spend. By default that of skill-lab.yaml, or else 10.
    default: ""
  shard:
    description: This job's share of the cases, as I/N.
    default: ""
  args:
    description: More flags for `skill-lab evaluate`, quoted as for a shell.
    default: ""
  merge:
    description: Set to true in a last job, to merge the shards that earlier jobs uploaded and run nothing.
    default: "false"
  comment:
    description: "Whether to keep a comment with the result on the pull request. It needs `pull-requests: write`."
    default: "true"
  upload-transcripts:
    description: Whether the artifact holds report.html and the trials. By default it does only in a private repository.
    default: ${{ github.event.repository.private }}
  require-evaluation:
    description: Set to true to fail the step where only the free checks could run, as on a pull request from a fork.
    default: "false"
  claude-version:
    description: The release of Claude Code to install. Trials from one release are not reused for another.
    default: 2.1.358
  name:
    description: Tells apart the caches and artifacts of several uses in one workflow. By default their paths do.
    default: skill-lab

outputs:
  exit-code:
    description: The exit code of `skill-lab evaluate`, or of the free checks.
    value: ${{ steps.evaluate.outputs.exit-code }}
  evaluated:
    description: False if only the free checks ran, or the run gave no result.
    value: ${{ steps.evaluate.outputs.evaluated }}
  report-dir:
    description: The folder with report.html, scorecard.json, junit.xml and summary.md.
    value: ${{ steps.install.outputs.work }}/report
  artifact:
    description: The name under which that folder is uploaded.
    value: ${{ steps.install.outputs.label }}

runs:
  using: composite
  steps:
    - name: Look at the runner
      id: prepare
      shell: bash
      env:
        NAME: ${{ inputs.name }}
        TARGET: ${{ inputs.path }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/prepare.sh"

    - if: steps.prepare.outputs.has-node != 'true'
      uses: actions/setup-node@v6
      with:
        node-version: 22
        package-manager-cache: false

    - name: Install Claude Code and the sandbox
      id: install
      shell: bash
      env:
        CLAUDE_VERSION: ${{ inputs.claude-version }}
        MERGE: ${{ inputs.merge }}
        NAME: ${{ inputs.name }}
        SHARD: ${{ inputs.shard }}
        SUFFIX: ${{ steps.prepare.outputs.suffix }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/install.sh"

    - name: Restore the store
      if: inputs.merge != 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.install.outputs.store }}
        key: ${{ steps.install.outputs.label }}.${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: |
          ${{ steps.install.outputs.label }}.
          ${{ steps.install.outputs.whole }}.

    - name: Download the shards
      if: inputs.merge == 'true'
      uses: actions/download-artifact@v8
      with:
        pattern: ${{ inputs.name }}-shard-*${{ steps.prepare.outputs.suffix }}
        path: ${{ steps.install.outputs.work }}/shards

    - name: Validate and evaluate
      id: evaluate
      shell: bash
      env:
        WORK: ${{ steps.install.outputs.work }}
        STORE: ${{ steps.install.outputs.store }}
        TARGET: ${{ inputs.path }}
        API_KEY: ${{ inputs.anthropic-api-key }}
        OAUTH_TOKEN: ${{ inputs.claude-code-oauth-token }}
        AGAINST: ${{ inputs.against }}
        MAX_COST_USD: ${{ inputs.max-cost-usd }}
        SHARD: ${{ inputs.shard }}
        ARGS: ${{ inputs.args }}
        MERGE: ${{ inputs.merge }}
        TRANSCRIPTS: ${{ inputs.upload-transcripts }}
        REQUIRE_EVALUATION: ${{ inputs.require-evaluation }}
        PRIVATE: ${{ github.event.repository.private }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/evaluate.sh"

    # Also after a failure or a cancellation: what finished has been paid for.
    - name: Save the store
      if: always() && inputs.merge != 'true' && steps.evaluate.outputs.started == 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.install.outputs.store }}
        key: ${{ steps.install.outputs.label }}.${{ github.run_id }}-${{ github.run_attempt }}

    - name: Upload the report
      if: always() && steps.install.outputs.work != ''
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.install.outputs.label }}
        path: ${{ steps.install.outputs.work }}/upload
        overwrite: true

    # The token goes to this step alone, in which nothing of the plugin's runs.
    - name: Comment on the pull request
      id: comment
      if: ${{ !cancelled() && inputs.comment == 'true' && inputs.shard == '' && github.event.pull_request.number && steps.evaluate.outputs.exit-code != '' }}
      shell: bash
      env:
        TOKEN: ${{ github.token }}
        NUMBER: ${{ github.event.pull_request.number }}
        LABEL: ${{ steps.install.outputs.label }}
        WORK: ${{ steps.install.outputs.work }}
      run: node "$GITHUB_ACTION_PATH/scripts/action/comment.mjs"

    - name: Give later steps their own Node.js back
      if: always() && steps.prepare.outputs.own-node != ''
      shell: bash
      env:
        OWN_NODE: ${{ steps.prepare.outputs.own-node }}
      run: echo "$OWN_NODE" >>"$GITHUB_PATH"
