"""The pack's files, under the names that an installation gives them."""

import re
from collections.abc import Iterable
from pathlib import Path

from gatewright.pack import pack_root


def renamed_pack(prefix: str) -> dict[str, str]:
    """The text of each skill, command and agent by its path, with `prefix` on its name and on every mention of it."""
    root = pack_root()
    paths = _markdown_files(root)
    mention = _mention_pattern({name_of(path.as_posix()) for path in paths})
    files = {}
    for path in paths:
        folder, name, *rest = path.parts
        renamed_path = Path(folder, prefix + name, *rest).as_posix()
        text = (root / path).read_text(encoding="utf-8")
        files[renamed_path] = mention.sub(lambda match: prefix + match[0], text)
    return files


def name_of(path: str) -> str:
    """The name of the skill, command or agent at a path such as skills/plan/SKILL.md."""
    return path.split("/")[1].removesuffix(".md").removesuffix(".toml")


def _markdown_files(root: Path) -> list[Path]:
    """The files of the pack's skills, commands and agents, relative to `root`."""
    paths = []
    for folder in ("skills", "commands", "agents"):
        for path in root.glob(f"{folder}/**/*.md"):
            paths.append(path.relative_to(root))
    return sorted(paths)


def _mention_pattern(names: Iterable[str]) -> re.Pattern[str]:
    """A pattern for these names where they are used as names, and not as ordinary words."""
    longest_first = sorted(names, key=len, reverse=True)
    alternatives = "|".join(re.escape(name) for name in longest_first)
    return re.compile(
        rf"""
        (?:
            (?<=[\s`(]/)    # /plan
          | (?<=^name:[ ])  # name: plan
          | (?<=`)          # `plan`
        )
        (?:{alternatives})
        (?=[`\s,;:)]|\.\s)  # the name ends here, unlike in plan.md
        """,
        re.MULTILINE | re.VERBOSE,
    )
