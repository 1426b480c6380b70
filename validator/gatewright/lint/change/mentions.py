"""Finds the mentions of what a change removed, in every file of the repository."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from gatewright.git import git, git_paths
from gatewright.hosts.claude import known
from gatewright.lint.change import history
from gatewright.lint.change.base import Base, is_within
from gatewright.lint.change.drawn_trees import drawn_paths
from gatewright.lint.change.forms import form_of_name, form_of_prefixed_name, is_program, is_prose, is_used_as_name
from gatewright.lint.change.removed import Removed
from gatewright.lint.linter import Linter
from gatewright.lint.page import linked_markdown
from gatewright.lint.rules.calls import REMOVED_NAME
from gatewright.lint.rules.content import without_secrets
from gatewright.report.finding import Finding
from gatewright.report.policy import apply_policy
from gatewright.text.markdown import Markdown
from gatewright.text.source import Source, UnreadableError

_NOT_THE_PACKS_OWN = re.compile(
    r"(?:^|/)(?:node_modules|vendor(?:ed)?|third[-_]party|_*(?:fixtures?|snapshots)_*|test[-_]?data)/"
    r"|[.-]lock(?:\.\w+)?$"
)
_TEST = re.compile(r"(?:^|/)(?:_*tests?_*/|test_)|[._](?:test|spec)\.\w+$")
_PATH_BEFORE = re.compile(r"[\w./@~+:-]*$")
_PATH_AFTER = re.compile(r"(?:[\w./@+-]*[\w/])?")
_INSTALLED = re.compile(r"^~?/\.\w+/")
_FILE_ON_A_BRANCH = re.compile(r"https?://[\w.]+/([\w.-]+/[\w.-]+)/(?:(?:blob|tree|raw)/)?(?:main|master|HEAD)/(.*)")


def mentions(removed: list[Removed], base: Base, targets: Sequence[str], linter: Linter) -> list[Finding]:
    """A target's files are searched for all that was removed, and the other files for what was removed from one."""

    def is_in_a_target(path: str) -> bool:
        return any(is_within(path, target) for target in targets)

    from_targets = [each for each in removed if is_in_a_target(each.old.path)]
    origin = os.fsdecode(git(base.top, "config", "--get", "remote.origin.url") or b"").strip().removesuffix(".git")
    former_paths = {each.successor.path: each.old.path for each in removed if each.successor}
    findings = []
    for path in _files_to_search(base, linter):
        wanted = removed if is_in_a_target(path) else from_targets
        config = linter.configs.at(os.path.dirname(path))
        if not wanted or config.excludes(path):
            continue
        try:
            source = linter.read(path)
        except UnreadableError:
            continue
        file = _File(path, former_paths.get(path, path), source, base, origin, linter)
        found = list(file.mentions(wanted))
        if found and not linter.configs.isolated:
            found = apply_policy(found, file.markdown, config.rules)
        findings += [without_secrets(finding, source) for finding in found if finding.rule == REMOVED_NAME.id]
    return findings


def _files_to_search(base: Base, linter: Linter) -> Iterator[str]:
    options = ["--cached", "--others", "--exclude-standard"]
    for name in dict.fromkeys(git_paths(base.top, "ls-files", "-z", *options) or ()):
        path = os.path.normpath(os.path.join(base.top, name))
        if os.path.islink(path) or _NOT_THE_PACKS_OWN.search(name):
            continue
        # A skill or a command may itself be called `changelog`.
        if not history.is_record(name) or _is_read_by_the_model(path, linter):
            yield path


def _is_read_by_the_model(path: str, linter: Linter) -> bool:
    layout = linter.workspace.layout
    skill = layout.pack_folder(os.path.dirname(path)).skill
    if skill and not history.is_record(os.path.relpath(path, skill).replace(os.sep, "/")):
        return True
    return layout.place(path) is not None


class _File:
    """One file that is searched."""

    def __init__(self, path: str, former_path: str, source: Source, base: Base, origin: str, linter: Linter) -> None:
        self.path = path
        self.former_path = former_path
        self.source = source
        self.base = base
        self.origin = origin
        self.files = linter.workspace.files

    @cached_property
    def markdown(self) -> Markdown:
        return linked_markdown(self.source)

    @cached_property
    def _old_text(self) -> str:
        return self.files.text(self.base.in_copy(self.former_path))

    @cached_property
    def _old_lines(self) -> set[str]:
        return set(self._old_text.split("\n"))

    def mentions(self, wanted: list[Removed]) -> Iterator[Finding]:
        """One finding for each line and name: the surest."""
        surest: dict[tuple[int, str], Finding] = {}
        for removed in wanted:
            for finding in (*self._paths(removed), *self._names(removed)):
                key = (finding.line, removed.old.name)
                if key not in surest or (surest[key].severity, finding.severity) == ("warning", "error"):
                    surest[key] = finding
        yield from surest.values()

    def _occurrences(self, word: str, removed: Removed) -> Iterator[tuple[int, int]]:
        """The extent of each whole `word` that is not told of as history."""
        if word not in self.source.text:
            return
        for match in re.finditer(rf"(?:(?<![\w-])|(?<=@agent-)){re.escape(word)}(?![\w-])", self.source.text):
            start, end = match.span()
            before, _ = self.source.line_around(start)
            _, after = self.source.line_around(end)
            line, _ = self.source.position(start)
            is_new_line = self.source.lines[line - 1] not in self._old_lines
            new_name = removed.successor.name if removed.successor else ""
            if history.tells_of_change(before, after, is_new_line=is_new_line, new_name=new_name):
                continue
            if not is_prose(self.path) or not history.is_in_record(self.markdown, start):
                yield start, end

    def _names(self, removed: Removed) -> Iterator[Finding]:
        old = removed.old
        # A test's names are often made up, and it fails by itself if they are not.
        if is_program(self.path) and _TEST.search(self._from_top(self.path)):
            return
        if removed.has_lost_full_name:
            for start, end in self._occurrences(old.full_name, removed):
                if form_of_prefixed_name(self.markdown, start, end):
                    yield self._name_finding(removed, start, old.full_name, doubtful=False)

        if old.name in self.source.text and removed.has_lost_name_in(self.path):
            # A mention may always have meant Claude Code's own.
            is_built_in = old.name in (known.AGENTS if old.is_agent else known.COMMANDS)
            is_known_name = is_used_as_name(self._old_text, old)
            for start, end in self._occurrences(old.name, removed):
                form = form_of_name(self.markdown, start, end, old, is_known_name=is_known_name)
                if form:
                    yield self._name_finding(removed, start, old.name, doubtful=form == "words" or is_built_in)

    def _name_finding(self, removed: Removed, offset: int, written: str, *, doubtful: bool) -> Finding:
        old, successor = removed.old, removed.successor
        message = f"This change removes the {old.kind} `{written}`, which is still named here."
        help = "Name what takes its place, or remove the mention."
        renames = f"This change renames the {old.kind} `{written}`, and the old name is still here."
        if successor and not successor.loads:
            message = renames
            help = f"Write its new name, once Claude Code loads `{self._from_top(successor.own_path)}`."
        elif successor:
            new = successor.name if written == old.name else successor.full_name
            if new != written:
                message = renames
                help = f"Write `{new}`."
        return REMOVED_NAME.at(self.source, offset, message, help, doubtful=doubtful)

    def _paths(self, removed: Removed) -> Iterator[Finding]:
        old = removed.old
        word = os.path.basename(old.own_path)
        if word not in self.source.text or self.files.exists(old.path):
            return
        for start, end in self._occurrences(word, removed):
            before, _ = self.source.line_around(start)
            _, after = self.source.line_around(end)
            head, tail = _PATH_BEFORE.search(before), _PATH_AFTER.match(after)
            assert head and tail
            written = head[0] + word + tail[0]
            is_link = before.endswith("](")
            if any(self._leads_to(path, removed) for path in drawn_paths(self.source, start)):
                yield self._path_finding(removed, start, "this tree still shows it", doubtful=True)
            elif ("/" in written or is_link) and self._leads_to(written, removed):
                yield self._path_finding(removed, start - len(head[0]), "this path still leads there", doubtful=False)

    def _path_finding(self, removed: Removed, offset: int, fault: str, *, doubtful: bool) -> Finding:
        message = f"This change removes `{self._from_top(removed.old.own_path)}`, and {fault}."
        help = "Give the path of what takes its place, or remove the mention."
        if removed.successor:
            help = f"It is now `{self._from_top(removed.successor.own_path)}`."
        return REMOVED_NAME.at(self.source, offset, message, help, doubtful=doubtful)

    def _from_top(self, path: str) -> str:
        return os.path.relpath(path, self.base.top).replace(os.sep, "/")

    def _leads_to(self, written: str, removed: Removed) -> bool:
        """Whether a path led to what was removed, from some folder that it may start in, and now leads nowhere."""
        old = removed.old
        folders = self._folders_above()
        address = _FILE_ON_A_BRANCH.match(written)
        if address:
            if not self.origin.lower().endswith(address[1].lower()):
                return False
            written, folders = address[2], [self.base.top]
        elif removed.has_lost_name_in(self.path):
            # A path may then start from the pack wherever it is installed, as in `~/.claude/skills/old`.
            folders.append(old.root)
            written = _INSTALLED.sub("", written.removeprefix("HOME"))

        # What comes before a first slash is a variable, such as $CLAUDE_PROJECT_DIR.
        relative = re.sub(r"^@|^[A-Z_]*/(?=.*/)", "", written)
        paths = [os.path.normpath(os.path.join(folder, relative)) for folder in folders]
        if any(map(self.files.exists, paths)):
            return False
        return any(is_within(path, old.own_path) for path in paths)

    def _folders_above(self) -> list[str]:
        folders = [os.path.dirname(self.path)]
        while folders[-1] != self.base.top:
            folders.append(os.path.dirname(folders[-1]))
        return folders
