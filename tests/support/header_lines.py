"""Header lines as people write them, for generated combinations."""

_VALUES = [
    *["Tidies the log.", "Use when: a release is near.", "Posts to #releases.", "Posts # remark", "#1 tidier"],
    *["[beta] Tidies.", "[Tidies, stops]", "{what}", "**Always** tidy.", "`log` tidier", "&more text", "!note text"],
    *['"Quoted: fine #1"', "'It''s fine'", '"Say "tidy" now"', "'The team's log'", '"Unclosed', '"Tidy" it: now'],
    *["Ends with:", "- dash first", "> inline", "%done", "@user tidies", "a <b> & c", "a --- b", "50% (of) a|b", "12"],
    *[
        ">\n  Folded: text\n  # more",
        "|-\n  Literal\n  lines",
        "Wrapped\n  here",
        "When: wrapped\n  here",
        "Bare\nline",
    ],
    *['"Quoted\n  twice"', '"Quoted\nbare"', "\n  Next line", "", "café — naïve", '"a" # remark', "C# and F#", "a\tb"],
]
DESCRIPTIONS = [f"description: {value}" for value in _VALUES]
OTHER_LINES = [
    *["argument-hint: [a] [b]", "argument-hint: [a]", 'argument-hint: "[a] [b]"', "argument-hint: <file> [--all]"],
    *["disable-model-invocation: true", "disable-model-invocation: true # manual", "disable_model_invocation: yes"],
    *['disable-model-invocation: "on"', "disable-model-invocation: ture", "user-invocable: no", "user-invocable:"],
    *["when_to_use: Before: a tag", "when_to_use: On #main", "when_to_use: >\n  Later", "when_to_use: *any* time"],
    *["metadata:\n  a: b", "metadata:\n  a: b: c", "metadata:\n\ta: b", "metadata: {a: 1}", "v2: a: b", "# remark", ""],
    *["allowed-tools: Read, Bash(git *)", "allowed-tools: [Read, Bash(ls:*)]", "allowed-tools:\n  - read\n  - Grep"],
    *["tools: [Read, Bash] # few", "tools:\n- Read", "tools: *", "license: MIT & more", "model: sonnet # fast"],
]
