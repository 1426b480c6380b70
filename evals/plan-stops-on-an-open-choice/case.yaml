schema_version: "1.1"
name: plan-stops-on-an-open-choice
tags: [stops]
context:
  scaffold_script: scaffold.sh
execution:
  max_turns: 40
  timeout_seconds: 600
  allowed_tools: [Read, Glob, Grep, Skill, Write, Edit]
  prompt: >-
    /gatewright:plan Let a team share one log, with a name on each entry, reports by person and a monthly lock.
    We have not chosen between a file in a synced folder, a git repository and a small server.
graders:
  - name: points-to-approach
    type: regex
    pattern: '/(gatewright:)?approach'
  - name: shows-no-tasks
    type: regex
    pattern: '### (Acceptance criteria|Checks)'
    match: not_contains
  - name: writes-no-file
    type: tool_used
    tool: Write
    min: 0
    max: 0
  - name: edits-no-file
    type: tool_used
    tool: Edit
    min: 0
    max: 0
