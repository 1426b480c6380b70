"""Over random histories, `attest` is green exactly when the branch holds what git makes of the approved lines."""

import os
import random
import subprocess

import pytest

from support.conversation import Hook
from support.files import commit, git, write
from support.patch_runs import make_project, run_patch

FILES = ("src/a.txt", "src/b.txt")
COMMON_LINES = ("\n", "}\n", "    return\n")
SEEDS = range(int(os.environ.get("HISTORY_SEEDS", "6")))


class History:
    """`approved` is the last commit that had nothing but approved lines and upstream's."""

    def __init__(self, folder, seed):
        self.folder, self.random, self.count = folder, random.Random(seed), 0
        self.hook = Hook(project=folder)
        make_project(folder, {name: "".join(self.line() for _ in range(40)) for name in FILES})
        self.told = []
        self.another_run()

    def line(self):
        self.count += 1
        if self.random.random() < 0.25:
            return self.random.choice(COMMON_LINES)
        return f"line {self.count}\n"

    def edit(self):
        name = self.random.choice(FILES)
        lines = before = (self.folder / name).read_text().splitlines(keepends=True)
        while lines == before:
            at = self.random.randrange(len(lines))
            added = [self.line() for _ in range(self.random.randint(0, 2))]
            lines = lines[:at] + added + lines[at + self.random.randint(0, 2) :]
        write(self.folder, {name: "".join(lines)})

    def is_as_approved(self):
        merged = self.try_git(
            "merge-tree", "--write-tree", self.approved, git(self.folder, "merge-base", "main", "HEAD")
        )
        if merged is None:
            return None
        return not git(self.folder, "diff", "--name-only", merged, "HEAD", "--", "src")

    def try_git(self, *arguments):
        try:
            return git(self.folder, *arguments)
        except subprocess.CalledProcessError:
            return None

    def another_run(self):
        if self.told and not self.is_as_approved():
            return
        run_patch(self.hook, self.folder, f"run {self.count}", lambda: [self.edit(), self.edit()])
        self.approved = git(self.folder, "rev-parse", "HEAD")

    def upstream_moves(self):
        git(self.folder, "switch", "-q", "main")
        self.edit()
        commit(self.folder)
        git(self.folder, "switch", "-q", "work")

    def merge(self):
        self.upstream_moves()
        if self.try_git("merge", "--no-edit", "main") is None:
            git(self.folder, "merge", "--abort")

    def rebase(self):
        self.upstream_moves()
        if self.try_git("rebase", "main") is None:
            git(self.folder, "rebase", "--abort")

    def squash(self):
        git(self.folder, "reset", "-q", "--soft", git(self.folder, "merge-base", "main", "HEAD"))
        commit(self.folder)

    def edit_by_hand(self):
        self.edit()
        commit(self.folder)

    def indent_a_line(self):
        path = self.folder / self.random.choice(FILES)
        lines = path.read_text().splitlines(keepends=True)
        at = self.random.randrange(len(lines))
        path.write_text("".join([*lines[:at], " " + lines[at], *lines[at + 1 :]]))
        commit(self.folder)

    def revert_a_file(self):
        git(self.folder, "checkout", git(self.folder, "merge-base", "main", "HEAD"), "--", self.random.choice(FILES))
        commit(self.folder)

    def approve_late(self):
        """Each run that was changed takes an approval of its own."""
        while "approved phase" in self.hook.type("/patch approve"):
            commit(self.folder)
        self.approved = git(self.folder, "rev-parse", "HEAD")

    def step(self):
        steps = [self.merge, self.rebase, self.squash, self.another_run] * 2
        steps += [self.edit_by_hand, self.indent_a_line, self.revert_a_file]
        if not self.is_as_approved():
            steps += [self.approve_late] * 6
        step = self.random.choice(steps)
        self.told.append(step.__name__)
        step()


@pytest.mark.parametrize("seed", SEEDS)
def test_attest_is_green_exactly_when_the_lines_are_the_approved_ones(project, cli, seed):
    history = History(project, seed)
    for _ in range(8):
        history.step()
        expected = history.is_as_approved()
        if expected is None:  # the approved lines conflict with upstream's, so git has no answer to compare with
            history.approve_late()
            expected = True
        outcome = cli("attest")
        assert (outcome.status == 0) == expected, (history.told, outcome.out)
        if expected:
            history.approved = git(project, "rev-parse", "HEAD")
