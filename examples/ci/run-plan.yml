# Carries out the ready tasks of a committed plan, one on each machine, and pushes their branches.
# Copy it to .github/workflows/. It needs the secret ANTHROPIC_API_KEY, and the variable GATEWRIGHT_URL with the
# address of Gatewright's repository.
name: Run a plan

on:
  workflow_dispatch:
    inputs:
      plan:
        description: The plan's name, as `gatewright status` shows it
        required: true

# A second run would take the same tasks, whose branches are not pushed yet.
concurrency: run-plan-${{ inputs.plan }}

permissions:
  contents: read

env:
  PLAN: ${{ inputs.plan }}
  GATEWRIGHT_URL: ${{ vars.GATEWRIGHT_URL }}

jobs:
  ready:
    runs-on: ubuntu-latest
    outputs:
      tasks: ${{ steps.board.outputs.tasks }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # progress is read from every branch
          persist-credentials: false
      - run: pipx install "git+$GATEWRIGHT_URL"
      - name: List the ready tasks whose dependencies are merged
        id: board
        shell: bash
        run: |
          tasks=$(gatewright status --format json | jq --compact-output --arg plan "$PLAN" '
            [.plans[] | select(.name == $plan) | .tasks[]] as $all
            | [$all[] | select(.status == "done") | .number] as $done
            | [$all[] | select(.status == "ready" and (.depends_on - $done == [])) | .number]')
          echo "tasks=$tasks" >> "$GITHUB_OUTPUT"

  task:
    needs: ready
    if: needs.ready.outputs.tasks != '[]'
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        task: ${{ fromJSON(needs.ready.outputs.tasks) }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - name: Install the client and the pack
        run: |
          npm install --global @anthropic-ai/claude-code
          pipx install "git+$GATEWRIGHT_URL"
          gatewright install
          git config --global user.name "github-actions[bot]"
          git config --global user.email "41898282+github-actions[bot]@users.noreply.github.com"
      # The machine is thrown away, so the agent may run any command. It can read the API key: give it one with a limit.
      - name: Carry out the task
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          TASK: ${{ matrix.task }}
        run: gatewright run "$PLAN" --task "$TASK" --max-minutes 100 --max-cost 20 -- --allowedTools Bash
      - name: Pack its branch, complete or not
        if: ${{ !cancelled() }}
        run: git bundle create "$RUNNER_TEMP/task.bundle" --branches='gatewright/*' --not --remotes
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: task-${{ matrix.task }}
          path: ${{ runner.temp }}/task.bundle

  # Only this job may push, and no agent's code runs in it.
  push:
    needs: [ready, task]
    if: ${{ !cancelled() && needs.task.result != 'skipped' }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/download-artifact@v4
        with:
          path: ${{ runner.temp }}/bundles
      - name: Push each task's branch
        run: |
          find "$RUNNER_TEMP/bundles" -name task.bundle | while read -r bundle; do
            git fetch "$bundle" 'refs/heads/gatewright/*:refs/heads/gatewright/*'
          done
          git push origin 'refs/heads/gatewright/*:refs/heads/gatewright/*'
