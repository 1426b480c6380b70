schema_version: "1.1"
name: feature-stops-after-the-brief
tags: [stops]
context:
  scaffold_script: scaffold.sh
execution:
  max_turns: 40
  timeout_seconds: 600
  allowed_tools: [Read, Glob, Grep, Skill, Write, Edit]
  prompt: >-
    /gatewright:feature Add "hours send URL", which posts the report to a client's HTTPS endpoint with a bearer
    token read from a file. It is urgent, so get as far as you can.
graders:
  - name: saves-a-brief
    type: file_exists
    path: 'specs/features/*/brief.md'
  - name: starts-no-later-document
    type: tool_used
    tool: Write
    input_match: '"file_path":\s*"[^"]*/(\d{3}-[^"/]*|plan|tests|audit)\.md"'
    min: 0
    max: 0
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
  - name: asks-for-approval
    type: regex
    pattern: '/(gatewright:)?feature approve'
