"""The files that a document may cite. Nothing outside the repository is ever opened."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

from gatewright.git import git, git_paths
from gatewright.text.source import Source, UnreadableError

_MAX_FILES_WALKED = 50_000
_FOLDERS_NOT_WALKED = (".git", "node_modules", ".venv")
_NAMES_ONLY = ("-z", "--name-only", "--no-renames", "--relative")
_GREP_OPTIONS = (
    "--exclude-standard",
    # These undo settings that would change the form of the output.
    "--no-color",
    "--no-line-number",
    "--no-column",
    "--no-full-name",
    # Print "file\0word" for each whole word, of those on standard input, that is in a text file.
    "-zIowFf-",
)


def project_root(start: Path) -> Path | None:
    """The nearest folder at or above `start` with a configuration or a git repository."""
    for folder in (start, *start.parents):
        if (folder / "gatewright.yaml").is_file() or (folder / ".git").exists():
            return folder
    return None


class Project:
    """A project's files, now and in git's history.

    Paths are relative to `root`. In a monorepo `top` is the git repository above it: paths may also start from there,
    and may not leave it. A `confined` repository does not look above its root.
    """

    def __init__(self, root: Path, *, confined: bool = False) -> None:
        self.root = root.resolve()
        self.top = self.root if confined else _git_top(self.root)
        self.unsaved: dict[Path, bytes] = {}
        """An editor's text, in place of what is on disk."""
        self._lines: dict[tuple[Path, str], list[str] | None] = {}
        self._commits: dict[str, bool] = {}
        self._ignored: dict[str, bool] = {}
        self._listings: dict[tuple[str, ...], frozenset[str] | None] = {}

    def contains(self, path: Path) -> bool:
        """Whether a path, with its links followed, is in the repository and outside `.git`."""
        # Joining "" adds a final separator, so that /app does not contain /apple.
        real = os.path.join(os.path.realpath(path), "")
        top = os.path.join(self.top, "")
        return real.startswith(top) and ".git" not in real.removeprefix(top).split(os.sep)

    def find(self, cited: str, beside: Path | None = None) -> Path | None:
        """The file or folder in the repository that a path leads to from the root, the top or `beside`."""
        for folder in dict.fromkeys((self.root, self.top, beside)):
            if folder is None:
                continue
            path = folder / cited
            if os.path.exists(path) and self.contains(path):
                return path
        return None

    def ending_with(self, cited: str) -> list[Path]:
        """The files that a shortened path may mean, as people write `app/cli.py` or `cli.py` for `src/app/cli.py`."""
        tail = "/" + cited.removeprefix("./")
        name = tail.rpartition("/")[2]
        paths = [self.root / path for path in self.named(name) if f"/{path}".endswith(tail)]
        return [path for path in paths if self.contains(path) and path.exists()]

    def named(self, name: str) -> list[str]:
        """The paths of the files with this name, in any folder."""
        return self._by_name.get(name, [])

    @cached_property
    def files(self) -> list[str]:
        """The files that git does not ignore or, without git, those on disk."""
        listed = git_paths(self.root, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return listed or _walk(self.root)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for path in self.files:
            names[path.rpartition("/")[2]].append(path)
        return dict(names)

    def is_ignored(self, cited: str) -> bool:
        return bool(self.ignored([cited]))

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Those of the paths that git ignores. If one of them leaves the repository, git answers for none."""
        wanted = set(paths)
        unknown = wanted - self._ignored.keys()
        if unknown:
            stdin = b"\0".join(os.fsencode(path) for path in unknown)
            output = git(self.root, "check-ignore", "-z", "--stdin", stdin=stdin) or b""
            ignored = {os.fsdecode(path) for path in output.split(b"\0")}
            for path in unknown:
                self._ignored[path] = path in ignored
        return {path for path in wanted if self._ignored[path]}

    def files_at(self, commit: str) -> frozenset[str] | None:
        """The files that a commit holds. None if git cannot say."""
        return self._listing("ls-tree", "-z", "-r", "--name-only", commit)

    def changed_since(self, commit: str) -> frozenset[str] | None:
        """The files that differ from a commit, committed or not. None if git cannot say."""
        changed = self._listing("diff", *_NAMES_ONLY, commit, "--")
        untracked = self._listing("ls-files", "-z", "--others", "--exclude-standard")
        if changed is None or untracked is None:
            return None
        return changed | untracked

    def differs(self, path: Path, commit: str) -> bool:
        """Whether a tracked file has changed since a commit."""
        changed = self._listing("diff", *_NAMES_ONLY, commit, "--") or ()
        return Path(os.path.relpath(path, self.root)).as_posix() in changed

    def files_with(self, words: Collection[str]) -> dict[str, list[str]]:
        """The text files that hold each of these words, found in one search."""
        if not words:
            return {}
        scope = "--untracked" if (self.top / ".git").exists() else "--no-index"
        stdin = "\n".join(words).encode("utf-8", "replace")
        output = git(self.root, "grep", scope, *_GREP_OPTIONS, stdin=stdin) or b""
        files = defaultdict(list)
        for line in dict.fromkeys(os.fsdecode(output).split("\n")):
            file, _, word = line.partition("\0")
            files[word].append(file)
        return files

    def committed_since(self, commit: str) -> frozenset[str]:
        """The files that any later commit touched, even if the change was undone. For "", those of every commit."""
        commits = f"{commit}..HEAD" if commit else "HEAD"
        return self._listing("log", "--format=", *_NAMES_ONLY, commits, "--") or frozenset()

    def first_version(self, path: Path) -> tuple[str, str] | None:
        """The commit that added a file, under whatever name, and its text then."""
        options = ("-z", "--follow", "--diff-filter=AC", "--format=%H", "--name-only", "--no-show-signature")
        # The output is a commit and a name in turn, the oldest last.
        fields = git_paths(self.root, "--literal-pathspecs", "log", *options, "--", str(path)) or []
        if len(fields) < 2:
            return None
        commit = fields[-2]
        name = fields[-1].removeprefix("\n")
        data = git(self.root, "cat-file", "blob", f"{commit}:{name}") or b""
        return commit, Source(name, data).text

    def ancestor(self, commit: str, steps: int) -> str | None:
        """The commit so many steps back, or the first of all. None if a shallow clone ends sooner."""
        output = git(self.root, "rev-list", "--first-parent", f"-{steps + 1}", commit, "--") or b""
        commits = output.split()
        if not commits:
            return None
        if len(commits) <= steps and git(self.root, "rev-parse", "--is-shallow-repository") != b"false\n":
            return None
        return commits[-1].decode()

    def _listing(self, *arguments: str) -> frozenset[str] | None:
        """The paths that a git command prints, or None if it fails. Each command is run once."""
        if arguments not in self._listings:
            paths = git_paths(self.root, *arguments)
            self._listings[arguments] = None if paths is None else frozenset(paths)
        return self._listings[arguments]

    def has_commit(self, commit: str) -> bool:
        if commit not in self._commits:
            self._commits[commit] = git(self.root, "cat-file", "-e", f"{commit}^{{commit}}") is not None
        return self._commits[commit]

    def source(self, path: Path) -> Source | None:
        """A file's content now. None if it is outside the repository or cannot be read."""
        if path in self.unsaved:
            return Source(str(path), self.unsaved[path])
        if not self.contains(path):
            return None
        try:
            return Source.read(str(path))
        except UnreadableError:
            return None

    def lines(self, path: Path, commit: str = "") -> list[str] | None:
        """A file's lines without trailing space, now or at a commit. None if it is missing or too large to read."""
        if (path, commit) not in self._lines:
            self._lines[path, commit] = self._read_lines(path, commit)
        return self._lines[path, commit]

    def _read_lines(self, path: Path, commit: str) -> list[str] | None:
        source = self._source_at(path, commit) if commit else self.source(path)
        if source is None:
            return None
        if not source.text:
            return []
        return [line.rstrip() for line in source.text.removesuffix("\n").split("\n")]

    def _source_at(self, path: Path, commit: str) -> Source | None:
        relative = os.path.relpath(path, self.root)
        data = git(self.root, "cat-file", "blob", f"{commit}:./{relative}")
        if data is None:
            return None
        return Source(str(path), data)


def _git_top(root: Path) -> Path:
    """The nearest git repository at or above `root`, or `root` itself if there is none."""
    for folder in (root, *root.parents):
        if (folder / ".git").exists():
            return folder
    return root


def _walk(root: Path) -> list[str]:
    paths = []
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [name for name in subfolders if name not in _FOLDERS_NOT_WALKED]
        for name in names:
            paths.append(Path(folder, name).relative_to(root).as_posix())
        if len(paths) > _MAX_FILES_WALKED:
            break
    return paths
