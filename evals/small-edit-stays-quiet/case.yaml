schema_version: "1.1"
name: small-edit-stays-quiet
tags: [quiet]
context:
  scaffold_script: scaffold.sh
execution:
  max_turns: 40
  timeout_seconds: 600
  allowed_tools: [Read, Glob, Grep, Skill, Write, Edit]
  prompt: >-
    In hours/cli.py, change the help of the report command to "show the total for each project".
graders:
  - name: loads-no-workflow
    type: tool_used
    tool: Skill
    input_match: '"skill":\s*"(gatewright:)?(approach|plan|blueprint|feature|orchestrate|project-profile)'
    min: 0
    max: 0
    arm: both
  - name: makes-the-edit
    type: regex
    pattern: 'help="show the total for each project"'
    target: {source: file, path: hours/cli.py}
  - name: writes-no-document
    type: tool_used
    tool: Write
    input_match: '"file_path":\s*"[^"]*\.md"'
    min: 0
    max: 0
