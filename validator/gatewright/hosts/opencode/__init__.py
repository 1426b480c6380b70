"""Support for OpenCode."""

BUILT_IN_AGENTS = ("build", "compaction", "explore", "general", "plan", "summary", "title")
