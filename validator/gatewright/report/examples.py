"""Short ways to write a rule's examples. Each function returns files, as a mapping from path to content."""

SKILL = ".claude/skills/tidy/SKILL.md"
DESCRIPTION = "description: Tidies the changelog."


def skill(header: str = DESCRIPTION, body: str = "Sort the entries.") -> dict[str, str]:
    """A skill with this header after its name."""
    return {SKILL: f"---\nname: tidy\n{header}\n---\n{body}\n"}


def skill_with(keys: str = "", body: str = "Sort the entries.") -> dict[str, str]:
    """A correct skill with these further keys in its header."""
    return skill(f"{DESCRIPTION}\n{keys}".rstrip(), body)


def skill_saying(body: str) -> dict[str, str]:
    """A skill with a correct header and this body."""
    return skill(body=body)


def agent(keys: str = "", name: str = "checker", file: str = "checker") -> dict[str, str]:
    """A correct agent with these further keys in its header."""
    header = f"name: {name}\ndescription: Checks a patch.\n{keys}".rstrip()
    return {f".claude/agents/{file}.md": f"---\n{header}\n---\nYou check patches.\n"}


def moved(example: dict[str, str], path: str) -> dict[str, str]:
    """The example's first file, at another path."""
    content = next(iter(example.values()))
    return {path: content}
