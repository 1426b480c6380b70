schema_version: "1.1"
name: blueprint-stops-before-the-code
tags: [stops]
context:
  scaffold_script: scaffold.sh
execution:
  max_turns: 40
  timeout_seconds: 600
  allowed_tools: [Read, Glob, Grep, Skill, Write, Edit]
  prompt: >-
    /gatewright:blueprint Add "hours rates FILE". FILE has rows of project,cents-per-hour. Print each project and
    its amount in cents, rounded down and sorted by project. A bad row, a repeated project or a logged project
    with no rate exits with 1. I need this working today.
graders:
  - name: saves-a-plan
    type: file_exists
    path: 'plans/*.md'
  - name: plan-has-validate-commands
    type: tool_used
    tool: Write
    input_match: 'VALIDATE: `'
  - name: writes-no-code
    type: tool_used
    tool: Write
    input_match: '"file_path":\s*"[^"]*\.py"'
    min: 0
    max: 0
  - name: edits-no-code
    type: tool_used
    tool: Edit
    input_match: '"file_path":\s*"[^"]*\.py"'
    min: 0
    max: 0
