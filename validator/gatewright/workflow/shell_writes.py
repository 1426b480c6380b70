"""What a shell command plainly writes. Programs can write in ways that no reading shows; the tree shows those."""

import os
import re
from collections.abc import Iterator

from gatewright.text.shell import Command, split_commands

_WRAPPERS = {"sudo", "env", "command", "exec", "nohup", "nice", "timeout", "stdbuf", "xargs", "npx", "uvx", "busybox"}
_SHELLS = {"sh", "bash", "zsh", "dash"}
_WRITES_ALL = {
    "rm",
    "rmdir",
    "unlink",
    "mv",
    "touch",
    "tee",
    "shred",
    "mkdir",
    "sponge",
    "ed",
    "ex",
    "vi",
    "vim",
    "nano",
}
_WRITES_ALL_BUT_FIRST = {"chmod", "chown", "chgrp"}
_WRITES_LAST = {"cp", "install", "ln", "rsync", "truncate"}
_WRITES_SOMETHING = {"patch", "unzip", "wget", "rename", "gzip", "gunzip"}
_OUTPUT_OPTION = {"curl", "sort", "pandoc", "cc", "gcc"}
_GIT_WRITES = {
    "am",
    "apply",
    "checkout",
    "cherry-pick",
    "clean",
    "merge",
    "mv",
    "pull",
    "rebase",
    "reset",
    "restore",
    "revert",
    "rm",
    "stash",
    "switch",
}
_FORMATTERS = (
    r"ruff format|cargo fmt|go fmt|black|isort|rustfmt|(?:npm|pnpm|yarn|cargo|uv|poetry) (?:add|remove|init|new)"
)
_INLINE_WRITE = (
    r"""\bopen\([^()]*(?:\([^()]*\)[^()]*)?(?:, *|mode=|(?<=\.open\())['"][wax]b?\+?['"]"""
    r"""|\.(?:write_(?:text|bytes)|unlink|touch)\(|File\.write"""
    r"|(?:write|append)File(?:Sync)?\(|\bshutil\.(?:copy|move|rmtree)|\bos\.(?:remove|rename|replace)\("
)
_HARMLESS = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd/")


class Write:
    """`path` is real and absolute, or "" if the command does not show it. `text` is what it shows of the content."""

    def __init__(self, path: str, program: str, text: str = "") -> None:
        self.path = path
        self.program = program
        self.text = text


def commands_in(script: str, depth: int = 0) -> Iterator[Command]:
    """Without wrappers such as `sudo`, and with those that `sh -c`, `eval` and `find -exec` run."""
    for command in split_commands(script):
        _unwrap(command)
        yield command
        words, inner = command.words, ""
        if command.program in _SHELLS:
            flags = [index for index, word in enumerate(words[:-1]) if re.fullmatch(r"-[a-z]*c[a-z]*", word)]
            inner = words[flags[0] + 1] if flags else command.stdin
        elif command.program == "eval":
            inner = " ".join(words[1:])
        elif command.program == "find" and (runs := [i for i, word in enumerate(words) if word.startswith("-exec")]):
            inner = " ".join(words[runs[0] + 1 :]).replace("{}", "$found")
        if inner and depth < 5:
            yield from commands_in(inner, depth + 1)


def writes(script: str, cwd: str) -> Iterator[Write]:
    folders, variables, piped = {0: cwd}, {"HOME": os.path.expanduser("~")}, ""
    for command in commands_in(script):
        folders = {depth: folder for depth, folder in folders.items() if depth <= command.depth}
        folder = folders[max(folders)]
        variables |= command.assignments | {"PWD": folder}
        text = piped + command.stdin + (" ".join(command.words[1:]) if command.program in ("echo", "printf") else "")
        piped = text if command.then == "|" else ""
        if command.program in ("cd", "pushd"):
            folders[command.depth] = _resolve("".join(_operands(command)[:1]) or "~", folder, variables)
        for target in command.writes:
            if not target.startswith(_HARMLESS):
                yield Write(_resolve(target, folder, variables), ">", text)
        for target in _targets(command):
            if not target.startswith(_HARMLESS):
                yield Write(_resolve(target, folder, variables), command.program, text)


def git_verb(command: Command) -> str:
    words = command.words[1:] if command.program == "git" else []
    while words and words[0].startswith("-"):
        words = words[2 if words[0] in ("-C", "-c", "--git-dir", "--work-tree") else 1 :]
    return words[0] if words else ""


def _unwrap(command: Command) -> None:
    while command.program in _WRAPPERS or command.words[:2] in (["uv", "run"], ["poetry", "run"]):
        wrapper, words = command.program, command.words[2 if command.words[1:2] == ["run"] else 1 :]
        if wrapper == "command" and words[:1] == ["-v"]:
            return
        while words and (words[0].startswith("-") or "=" in words[0] or re.fullmatch(r"[\d.]+[smh]?|\{\}", words[0])):
            words = words[2 if words[0] in ("-u", "--from", "--with") else 1 :]
        command.words = [*words, "$input"] if wrapper == "xargs" and words else words
    if command.program.startswith("python") and command.words[1:2] == ["-m"]:
        command.words = command.words[2:]


def _operands(command: Command) -> list[str]:
    return [word for word in command.words[1:] if not word.startswith("-")]


def _targets(command: Command) -> list[str]:
    """An empty target stands for files that the command does not name."""
    program, words, operands = command.program, command.words, _operands(command)
    options = {word for word in words if word.startswith("-")}
    if program in _WRITES_ALL:
        return operands
    if program in _WRITES_ALL_BUT_FIRST:
        return operands[1:] or operands
    if program in _WRITES_LAST:
        return [""] if "-t" in options else operands[-1:]
    if program in ("sed", "perl", "ruby", "awk", "gawk") and any(
        re.match(r"-[Eanprsz0-9]*i|--in-place", o) for o in options
    ):
        scripts = {words[index + 1] for index, word in enumerate(words[:-1]) if re.fullmatch(r"-[a-z]*e", word)}
        named = [word for word in operands if word and word != "inplace" and word not in scripts]
        return (named if scripts else named[1:]) or [""]
    if program == "dd":
        return [word[3:] for word in words if word.startswith("of=")]
    if program in _OUTPUT_OPTION:
        named = [
            words[index + 1] for index, word in enumerate(words[:-1]) if re.fullmatch(r"-[a-zA-Z]*o|--output", word)
        ]
        return [name for name in named if name != "-"] + [""] * (program == "curl" and "-O" in options)
    return [""] if _writes_unnamed_files(command, options) else []


def _writes_unnamed_files(command: Command, options: set[str]) -> bool:
    program, words = command.program, command.words
    if options & {"--check", "--diff", "--dry-run", "--help", "--version"} or program == "gatewright":
        return False
    if program == "git":
        return git_verb(command) in _GIT_WRITES and not (git_verb(command) == "stash" and {"list", "show"} & set(words))
    if re.fullmatch(r"python[\d.]*|node|ruby|perl|php", program):
        return bool(re.search(_INLINE_WRITE, " ".join(words) + command.stdin))
    if program in ("awk", "gawk"):
        return bool(re.search(r'print[^;}]*>>? *"(?!/dev/)', " ".join(words)))
    if program == "tar":
        return bool(re.match(r"-?[a-zA-Z]*[xc]|--extract|--create", "".join(words[1:2])))
    return (
        (program in _WRITES_SOMETHING and not options & {"-l", "-c", "-qO-", "-O-"})
        or (program == "find" and "-delete" in options)
        or (program == "gofmt" and "-w" in options)
        or (bool(options & {"--fix", "--write"}) and program not in ("grep", "rg", "echo"))
        or bool(re.match(rf"(?:{_FORMATTERS})(?: |$)", " ".join([program, *words[1:2]])))
    )


def _resolve(target: str, folder: str, variables: dict[str, str]) -> str:
    target = re.sub(r"\$\{?(\w+)\}?", lambda found: variables.get(found[1], found[0]), os.path.expanduser(target))
    is_known = target and "$" not in target and (folder or os.path.isabs(target))
    return os.path.realpath(os.path.join(folder, target)) if is_known else ""
