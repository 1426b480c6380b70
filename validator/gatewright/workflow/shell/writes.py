"""The files that a shell command plainly writes. In doubt it names none: a false alarm blocks honest work."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from gatewright.text.patterns import lazy_pattern
from gatewright.workflow.shell.calls import Call
from gatewright.workflow.shell.paths import FOUND

_REMOVERS = {"rm", "rmdir", "unlink", "shred"}
_COMPRESSORS = {"gzip", "gunzip", "bzip2", "xz"}
_EDITORS = {"touch", "tee", "sponge", "ed", "ex", "vi", "vim", "nano"}
_STREAM_EDITORS = {"sed", "perl", "ruby", "awk", "gawk"}
_PERMISSION_CHANGERS = {"chmod", "chown", "chgrp"}
_COPIERS = {"cp", "mv", "install", "ln", "rsync"}
_HAVE_AN_OUTPUT_OPTION = {"curl", "sort", "pandoc", "cc", "gcc"}
_FORMATTERS = {"black", "isort", "rustfmt"}
_FORMATTING_VERBS = {("ruff", "format"), ("cargo", "fmt"), ("go", "fmt")}
_PACKAGE_MANAGERS = {"npm", "pnpm", "yarn", "cargo", "uv", "poetry"}
_MANIFEST_VERBS = {"add", "remove", "init", "new", "uninstall"}
_ONLY_REPORTS = {"--check", "--check-only", "--diff", "--dry-run", "--help", "--version", "--stat", "--numstat"}
_NOT_FILES = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty", "/dev/fd/")

_IN_PLACE_OPTION = lazy_pattern(r"-[Eanprsz0-9]*i|--in-place")
_QUOTED_PATH = r"""\s*['"]([^'"\n{]+)['"]\s*"""
# As in open("a", "w"), Path("a").write_text(...) and writeFileSync("a", ...).
_WRITE_IN_CODE = lazy_pattern(
    rf"""\bopen\({_QUOTED_PATH},\s*(?:mode\s*=\s*)?['"](?:[wax]b?\+?|rb?\+)['"]"""
    rf"|\bPath\({_QUOTED_PATH}\)\.(?:write_(?:text|bytes)|unlink|touch)\("
    rf"|(?:(?:write|append)File(?:Sync)?|File\.write|os\.remove)\({_QUOTED_PATH}[,)]"
)


class Write(NamedTuple):
    """A change to a file. `path` is real and absolute, and a folder stands for unnamed files in it."""

    path: str
    text: str = ""  # as much of the new content as the command shows
    removes: bool = False
    restores: bool = False  # git puts back an earlier version


def writes(calls: Sequence[Call]) -> list[Write]:
    """The changes that a script's calls make to files."""
    # A stash that the same script applies again, as round a pull, changes nothing.
    is_stash_put_back = any(_is_stash(call) and call.operands[1:2] in (["pop"], ["apply"]) for call in calls)
    found = []
    for call in calls:
        if not (is_stash_put_back and _is_stash(call)):
            found += _writes_of(call)
    return found


def _is_stash(call: Call) -> bool:
    return call.program == "git" and call.verb == "stash"


def _writes_of(call: Call) -> list[Write]:
    removed = _removed(call)
    restored = _restored(call)
    found = []
    for target in [*call.command.writes, *removed, *restored, *_written(call)]:
        if target.startswith(_NOT_FILES):
            continue
        path = _removed_path(call, target) if target in removed else call.resolve(target)
        if not path:
            continue
        # Both `find` and git pick some of a folder's files, and leave the folder.
        is_partial = target == FOUND or (call.program == "git" and os.path.isdir(path))
        found.append(Write(path, call.text, removes=target in removed and not is_partial, restores=target in restored))
    return found


def _removed_path(call: Call, target: str) -> str:
    """Like `Call.resolve`, but a link is not followed, since removing it leaves its target alone."""
    folder, name = os.path.split(target)
    if name in ("", ".", "..") or "$" in name or target == "~":
        return call.resolve(target)
    parent = call.resolve(folder or ".")
    if not parent:
        return ""
    return os.path.join(parent, name)


def _has_option(call: Call, pattern: str) -> bool:
    return any(re.search(pattern, option) for option in call.options)


def _without(words: list[str], unwanted: list[str]) -> list[str]:
    return [word for word in words if word not in unwanted]


def _removed(call: Call) -> list[str]:
    """The words that name what the call removes or moves away."""
    action = call.program
    operands = call.operands
    if call.program == "git":
        if call.options & {"--cached", "-n"}:
            return []
        action = call.verb
        operands = call.operands[1:]
    if action in _REMOVERS:
        return operands
    if action == "mv" and "-t" in call.options:
        return _without(operands, call.value_of("-t"))
    if action == "mv":
        return operands[:-1]
    if action in _COMPRESSORS and not _has_option(call, r"-[a-z]*[clt]"):
        return operands
    if action == "clean" and call.program == "git" and not _has_option(call, r"-\w*[nX]|--dry"):
        return operands or ["."]
    if action == "find" and "-delete" in call.options:
        return [FOUND]
    return []


def _restored(call: Call) -> list[str]:
    """The words that name what git puts back to an earlier version."""
    if call.program != "git":
        return []
    if call.verb == "restore":
        is_index_only = call.options & {"--staged", "-S"} and not call.options & {"--worktree", "-W"}
        if is_index_only:
            return []
        return _without(call.operands[1:], call.value_of("-s|--source"))
    if call.verb == "checkout":
        return _checked_out(call)
    if call.verb == "reset" and "--hard" in call.options:
        return ["."]
    return []


def _checked_out(call: Call) -> list[str]:
    if "--" in call.words:
        return call.words[call.words.index("--") + 1 :]
    if call.options & {"-b", "-B"}:
        return []
    files = [word for word in call.operands[1:] if word == "." or os.path.isfile(call.resolve(word))]
    if not files and call.options & {"-f", "--force"}:
        return ["."]
    return files


def _written(call: Call) -> list[str]:
    """The words that name what the program itself creates or changes."""
    if call.options & _ONLY_REPORTS:
        return []
    if call.program == "git":
        return _written_by_git(call)
    if call.program in _EDITORS:
        return call.operands
    if call.program in _PERMISSION_CHANGERS:
        return call.operands[1:] or call.operands  # a mode such as `-x` is not among the operands
    if call.program in _COPIERS:
        return _copies(call, call.operands)
    if call.program in _STREAM_EDITORS and any(_IN_PLACE_OPTION.match(option) for option in call.options):
        return _edited_in_place(call)
    if _is_interpreter(call.program):
        return _written_by_inline_code(call)
    return _outputs(call) or _rewritten(call)


def _written_by_git(call: Call) -> list[str]:
    if call.verb == "mv":
        return _copies(call, call.operands[1:])
    if call.verb == "apply":
        return ["."]
    if call.verb == "stash" and call.operands[1:2] not in (["list"], ["show"], ["create"]):
        return ["."]
    return []


def _copies(call: Call, operands: list[str]) -> list[str]:
    targets = call.value_of("-t|--target-directory") or operands[-1:]
    if not targets:
        return []
    target = targets[0]
    sources = _without(operands, [target])
    if not sources:
        return []
    if call.program == "rsync" and (":" in target or _has_option(call, r"^-\w*n")):  # remote, or a dry run
        return []
    if target.endswith("/") or os.path.isdir(call.resolve(target)):
        return [os.path.join(target, os.path.basename(source.rstrip("/"))) for source in sources]
    return [target]


def _edited_in_place(call: Call) -> list[str]:
    scripts = call.value_of("-[a-z]*e")
    # BSD has `sed -i ''`, and gawk has `-i inplace`.
    files = _without(call.operands, ["", "inplace", *scripts])
    if scripts:
        return files
    return files[1:]  # the first is the script


def _is_interpreter(program: str) -> bool:
    return program in ("py", "node", "ruby") or program.rstrip("0123456789.") == "python"


def _written_by_inline_code(call: Call) -> list[str]:
    code = " ".join(call.words) + call.command.stdin
    if "(" not in code:  # it calls no function, so the pattern need not be compiled
        return []
    if "chdir" in code:  # its paths are relative to a folder that is not known
        return []
    return ["".join(groups) for groups in _WRITE_IN_CODE.findall(code)]


def _outputs(call: Call) -> list[str]:
    """The results of a program that is told where to put them."""
    if call.program in _HAVE_AN_OUTPUT_OPTION:
        outputs = _without(call.value_of("-[a-zA-Z]*o|--output"), ["-"])
        if call.program == "curl" and "-O" in call.options:
            outputs += _output_folder(call, "--output-dir")
        return outputs
    if call.program == "tar" and _extracts_files(call):
        return _output_folder(call, "-C|--directory")
    if call.program == "unzip" and not _has_option(call, r"-\w*[clptvZ]"):
        return _output_folder(call, "-d")
    if call.program == "patch":
        return call.value_of("-o") or _output_folder(call, "-d|--directory")
    if call.program == "truncate":
        return call.operands[-1:]
    if call.program == "dd":
        return [word.removeprefix("of=") for word in call.words if word.startswith("of=")]
    return []


def _extracts_files(tar: Call) -> bool:
    if not tar.words or not re.match(r"-?[a-zA-Z]*x|--extract", tar.words[0]):
        return False
    return not re.search(r"O\b|--to-stdout", " ".join([tar.words[0], *tar.options]))


def _output_folder(call: Call, option: str) -> list[str]:
    return call.value_of(option) or ["."]


def _rewritten(call: Call) -> list[str]:
    """What a package manager or a formatter changes: the paths that it is given, or else the folder it runs in."""
    if _changes_the_manifest(call):
        if call.options & {"-g", "--global", "--no-save"}:
            return []
        projects = call.value_of("--prefix|--directory|--project|-C")
        projects += [word for word in call.operands if word[:1] in ("", "/", "~", "$")]
        return projects[:1] or ["."]
    if _is_formatter(call) and "-" not in call.words:
        return [word for word in call.operands if _is_path(call, word)] or ["."]
    return []


def _changes_the_manifest(call: Call) -> bool:
    if call.program == "npm" and call.verb in ("i", "install"):
        return any(call.operands[1:2])  # without a package it only installs what the manifest lists
    if call.program == "npm" and call.operands[:2] == ["pkg", "set"]:
        return True
    return call.program in _PACKAGE_MANAGERS and call.verb in _MANIFEST_VERBS


def _is_formatter(call: Call) -> bool:
    if call.program in _FORMATTERS or (call.program, call.verb) in _FORMATTING_VERBS:
        return True
    if call.program == "gofmt" and "-w" in call.options:
        return True
    return bool(call.options & {"--fix", "--write"}) and call.program not in ("grep", "rg", "echo", "printf")


def _is_path(call: Call, word: str) -> bool:
    return "/" in word or "." in word or "$" in word or os.path.isdir(call.resolve(word))
