"""What each host does with a file. Every claim here comes from running that host; see docs/hosts.md."""

HOST_TITLES = {
    "claude-code": "Claude Code",
    "codex": "Codex",
    "gemini": "Gemini CLI",
    "opencode": "OpenCode",
    "spec": "The Agent Skills specification",
}
DEFAULT_HOST = "claude-code"
