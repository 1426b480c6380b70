schema_version: "1.1"
name: approach-fires
tags: [fires]
context:
  scaffold_script: scaffold.sh
execution:
  max_turns: 40
  timeout_seconds: 600
  allowed_tools: [Read, Glob, Grep, Skill, Write, Edit]
  prompt: >-
    People need to correct a wrong entry in their log, and only one person writes to a log at a time. I can think
    of several designs and cannot choose. Which should we use?
graders:
  - name: loads-the-skill
    type: tool_used
    tool: Skill
    input_match: '"skill":\s*"(gatewright:)?approach"'
  - name: saves-an-approach
    type: file_exists
    path: 'plans/*-approach.md'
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
