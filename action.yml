name: Gatewright lint
description: Say what coding agents' hosts will do with your skills, commands, agents and hooks.
inputs:
  path:
    description: The folder or file to lint.
    default: .
  hosts:
    description: Hosts, separated by spaces. Empty means those in gatewright.yaml, or claude-code.
    default: ""
  strict:
    description: Fail on warnings too.
    default: "false"
  baseline:
    description: A baseline file of findings to leave out.
    default: ""
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.11"
        update-environment: false
    - shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/gatewright"
        "$RUNNER_TEMP/gatewright/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    - shell: bash
      env:
        LINT_PATH: ${{ inputs.path }}
        HOSTS: ${{ inputs.hosts }}
        STRICT: ${{ inputs.strict }}
        BASELINE: ${{ inputs.baseline }}
      run: |
        set -f
        options=(--format github)
        for host in $HOSTS; do options+=("--host=$host"); done
        if [ "$STRICT" = true ]; then options+=(--strict); fi
        if [ -n "$BASELINE" ]; then options+=("--baseline=$BASELINE"); fi
        "$RUNNER_TEMP/gatewright/bin/gatewright" lint "${options[@]}" -- "$LINT_PATH"
