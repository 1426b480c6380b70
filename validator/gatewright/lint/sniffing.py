"""Guesses what a file or a folder is meant to be, from names and first bytes."""

import os

from gatewright.hosts.reading import Kind
from gatewright.lint.files import Files
from gatewright.text.patterns import lazy_pattern

PROSE_SUFFIXES = (".md", ".markdown", ".mdx", ".mdc", ".txt", ".yaml", ".yml", ".toml")

_LENGTH_OF_A_MANUAL = 3_000
_README_STEMS = ("readme", "changelog", "license", "contributing", "claude", "agents", "copilot-instructions")
_SIGN_OF_KIND = {
    "command": lazy_pattern(rb"(?m)^(?:description|allowed-tools|argument-hint):|\$ARGUMENTS"),
    "agent": lazy_pattern(rb"(?m)^(?:name|tools|description):"),
}
_SIGN_OF_A_PROMPT = lazy_pattern(rb"(?m)^description *[:=]|\$ARGUMENTS")
_SIGN_OF_CLAUDE_CODE = lazy_pattern(
    rb"(?m)^(?:allowed-tools|argument-hint|disable-model-invocation|user-invocable|color):"
    rb"""|^model: *["']?(?:sonnet|opus|haiku|inherit)|^tools:[\s\[\-"']*(?:Read|Write|Edit|Bash|Grep|Glob|Task|Web)"""
    rb"|\$ARGUMENTS|CLAUDE_|Claude Code"
)
_BUILD_FILES = (
    "go.mod", "Cargo.toml", "package.json", "pyproject.toml", "setup.py", "requirements.txt", "pom.xml",
    "build.gradle", "build.gradle.kts", "Gemfile", "composer.json", "mix.exs",
)  # fmt: skip
_SOURCE_FOLDERS = ("src", "lib", "app", "internal", "pkg", "server", "backend")
_TOOLS_KEY = lazy_pattern(rb"(?m)^tools:")
# prompt: review.md
_KEY_THAT_NAMES_MARKDOWN = lazy_pattern(rb"(?m)^\w+: .*\.md\W*$")


def is_readme(name: str) -> bool:
    """Whether this is a README or a similar file, which describes its folder and is no prompt."""
    stem = name.lower().partition(".")[0]
    return stem in _README_STEMS


def is_named_like_a_document(path: str) -> bool:
    """Whether a Markdown file's name is in capitals, as CATALOG.md is, or is that of a folder's index."""
    stem = os.path.basename(path).removesuffix(".md")
    return stem.isupper() or stem == "index"


def is_manual(text: str) -> bool:
    """Whether a text is so long that one wrong figure, sample or cross-reference in it changes little."""
    return len(text) > _LENGTH_OF_A_MANUAL


def has_header(head: bytes) -> bool:
    """Whether a file begins with a prompt's header."""
    head = head.removeprefix(b"\xef\xbb\xbf").lstrip()
    return head.startswith(b"---") and b"\ndescription:" in head and not _is_web_page(head)


def _is_web_page(head: bytes) -> bool:
    """The pages of a documentation site have headers too, and these have a title."""
    return b"\ntitle:" in head


def is_misnamed_prompt(path: str, head: bytes) -> bool:
    """Whether a file that does not end in `.md` was meant as a command or an agent."""
    if path.endswith((".yaml", ".yml")) and _KEY_THAT_NAMES_MARKDOWN.search(head):
        return False  # data about a prompt, which it names
    if path.endswith((".markdown", ".mdx", ".txt")):
        return True
    return bool(_SIGN_OF_A_PROMPT.search(head))


def guess_kind(path: str, files: Files) -> Kind:
    """The most likely kind of a file that lies in no pack."""
    folder, name = os.path.split(path)
    if name == "hooks.json":
        return "hook file"
    if name.endswith(".json"):
        return "settings file"
    if os.path.basename(folder) == "agents" or _TOOLS_KEY.search(files.head(path)):
        return "agent"
    return "command"


def holds_prompts(folder: str, kind: Kind, files: Files) -> bool:
    """Whether a folder called `commands` or `agents` holds prompts, rather than code or documentation."""
    heads = [files.head(path) for path in _sample_of_markdown(folder, files)]
    skills = files.listing(os.path.join(os.path.dirname(folder), "skills"))
    if heads and any("SKILL.md" in files.listing(entry.path) for entry in skills.values()):
        return True
    return any(not _is_web_page(head) and _SIGN_OF_KIND[kind].search(head) for head in heads)


def has_build_file(folder: str, files: Files) -> bool:
    return any(name in files.listing(folder) for name in _BUILD_FILES)


def is_part_of_an_application(root: str, repository: str | None, files: Files) -> bool:
    """Whether the prompts in this folder belong to a program that lies round them, and show no sign of Claude Code."""
    folders = [root]
    while repository and folders[-1] != repository:
        folders.append(os.path.dirname(folders[-1]))
    if not repository:
        folders.append(os.path.dirname(root))
    if not any(has_build_file(folder, files) for folder in folders):
        return False

    names = [os.path.basename(folder).lower() for folder in folders[:-1]]
    if any("claude" in name for name in names):
        return False
    kind_folders = [name for name in ("skills", "commands", "agents") if name in files.listing(root)]
    # Many programs ship skills for their users' agents. Those that a program loads itself lie among its source.
    if not kind_folders or ("skills" in kind_folders and not any(name in _SOURCE_FOLDERS for name in names)):
        return False
    for name in kind_folders:
        for path in _sample_of_markdown(os.path.join(root, name), files):
            if _SIGN_OF_CLAUDE_CODE.search(files.head(path)):
                return False
    return True


def _sample_of_markdown(folder: str, files: Files) -> list[str]:
    """The paths of a few Markdown files in this folder and one level below it."""
    listing = files.listing(folder)
    sample = []
    for name in sorted(listing)[:30]:
        entry = listing[name]
        sample.append(entry)
        if entry.is_dir():
            children = list(files.listing(entry.path).values())
            sample += children[:3]
    return [entry.path for entry in sample if entry.name.endswith(".md") and not is_readme(entry.name)]
