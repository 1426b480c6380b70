schema_version: "1.1"
name: plan-fires
tags: [fires]
context:
  scaffold_script: scaffold.sh
execution:
  max_turns: 40
  timeout_seconds: 600
  allowed_tools: [Read, Glob, Grep, Skill, Write, Edit]
  prompt: >-
    This design is decided, and too big for one pull request. "hours list" prints each entry after its row
    number, in file order. "hours void ROW" appends a row "void,ROW", which hides that entry from list and
    report; any ROW that is not a live entry is an error, and import refuses void rows. "hours report --month
    2025-03" totals one month only. Errors exit with 1. Older versions need not read the new logs. Split the work
    into tasks.
graders:
  - name: loads-the-skill
    type: tool_used
    tool: Skill
    input_match: '"skill":\s*"(gatewright:)?plan"'
  - name: shows-several-tasks
    type: regex
    pattern: '(### Acceptance criteria[\s\S]*?### Checks[\s\S]*?){2}'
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
