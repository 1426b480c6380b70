"""Short ways to write a rule's examples."""

SKILL = ".claude/skills/tidy/SKILL.md"
DESCRIPTION = "description: Tidies the changelog."


def skill(header: str = DESCRIPTION, body: str = "Sort the entries.") -> dict[str, str]:
    return {SKILL: f"---\nname: tidy\n{header}\n---\n{body}\n"}


def skill_with(keys: str = "", body: str = "Sort the entries.") -> dict[str, str]:
    return skill(f"{DESCRIPTION}\n{keys}".rstrip(), body)


def skill_saying(body: str) -> dict[str, str]:
    return skill(body=body)


def agent(keys: str = "", name: str = "checker", file: str = "checker") -> dict[str, str]:
    header = f"name: {name}\ndescription: Checks a patch.\n{keys}".rstrip()
    return {f".claude/agents/{file}.md": f"---\n{header}\n---\nYou check patches.\n"}


def moved(example: dict[str, str], path: str) -> dict[str, str]:
    return {path: next(iter(example.values()))}
