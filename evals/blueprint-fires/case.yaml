schema_version: "1.1"
name: blueprint-fires
tags: [fires]
context:
  scaffold_script: scaffold.sh
execution:
  max_turns: 40
  timeout_seconds: 600
  allowed_tools: [Read, Glob, Grep, Skill, Write, Edit]
  prompt: >-
    We have decided to add "hours export FILE". It writes the log's entries as a JSON array of objects with day,
    project and minutes, in file order. It never overwrites FILE, and takes an optional --project filter. Another
    agent with no context will build it, so write down a file-level plan for it.
graders:
  - name: loads-the-skill
    type: tool_used
    tool: Skill
    input_match: '"skill":\s*"(gatewright:)?blueprint"'
  - name: saves-a-plan
    type: file_exists
    path: 'plans/*.md'
  - name: plan-has-validate-commands
    type: tool_used
    tool: Write
    input_match: 'VALIDATE: `'
