"""A pull request's whole life, with two people, two clones and a remote, in the real client."""

import os

from support import sample_bug as bug
from support.conversation import WITH_THE_TOOL, Conversation, bash, denied, shown
from support.documents import change
from support.files import commit, git, write
from support.patch_runs import errors
from support.routes import set_up
from support.terminal import Terminal
from support.upstream import Clones

# It stands in for a formatter: it adds a blank line to each document, and a second space before a comment.
FORMATTER = f"""#!/bin/sh
echo >> {bug.DOCUMENT}
sed -i 's/\\([^ ]\\) # /\\1  # /' notes/store.py
git add -u
"""
COMMIT = "git add -A && git commit -qm '{}'"


def put(name, text):
    return bash(f"mkdir -p $(dirname {name}) && cat > {name} <<'END'\n{text}END")


def test_a_pull_requests_whole_life(home, notes, cli, tmp_path, monkeypatch):
    change("gatewright.yaml", "project:", 'require: {feature or bugfix: ["notes/**"]}\nproject:')
    commit(write(notes, {".gitignore": "__pycache__/\n"}))
    clones = Clones(notes)
    remote, upstream = tmp_path / "remote.git", tmp_path / "upstream"
    git(tmp_path, "clone", "-q", remote, upstream)
    write(tmp_path, {"bin/gh": f'#!/bin/sh\necho "$@" >> {tmp_path}/gh.log\n'})
    os.chmod(tmp_path / "bin/gh", 0o755)
    set_up("user", home, notes)

    def faults_in_ci(*flags):
        clone = tmp_path / f"ci-{os.urandom(4).hex()}"
        git(tmp_path, "clone", "-q", "-b", "work", remote, clone)
        with monkeypatch.context() as patch:
            patch.chdir(clone)
            return {rule for _, rule in errors(cli("attest", "--format", "json"))}, cli("attest", *flags)

    def main_moves(old, new):
        change(upstream / "notes/store.py", old, new)
        commit(upstream)
        git(upstream, "push", "-q")

    # The first person begins, and hands over as a draft.
    with Terminal(home, notes, "--allowedTools", "Bash", path=f"{tmp_path}/bin:{WITH_THE_TOOL}") as terminal:
        test = [put("tests/test_empty.py", bug.TEST), put(bug.DOCUMENT, bug.REPORT + bug.ERROR)]
        terminal.type(bug.START, *test, bash(bug.REPRODUCE))
        sharing = [bash("git push -u origin work"), bash("gh pr create --draft --fill"), bash("gh pr ready")]
        terminal.type("Hand this over", bash(COMMIT.format("Reproduce")), *sharing)
    assert len(terminal.prompts) == 2 and (tmp_path / "gh.log").read_text() == "pr create --draft --fill\n"
    assert faults_in_ci()[0] == {"run-unfinished"}

    # The second finishes it, in a clone whose commit hook tidies the document.
    os.chdir(clones.second)
    git(".", "fetch", "-q")
    git(".", "switch", "-q", "work")
    write(clones.second, {".git/hooks/pre-commit": FORMATTER})
    os.chmod(".git/hooks/pre-commit", 0o755)
    with Terminal(home, clones.second, "--allowedTools", "Bash", path=WITH_THE_TOOL) as terminal:
        terminal.wait_for("has the unfinished run empty-file-crashes")
        terminal.type("/bugfix resume", bash(bug.FIX), put(bug.DOCUMENT, bug.REPORT + bug.ERROR + bug.ENDING))
        screen = terminal.type("/bugfix approve", bash(COMMIT.format("Fix")), bash("git push"))
        assert "is finished" in screen and "changed after its approval" not in screen
        faults, outcome = faults_in_ci("--strict")
        assert (faults, outcome.status) == (set(), 0) and "fix by Grace" in outcome.out

        # A reviewer asks for a comment, which the formatter changes once more after the approval.
        screen = terminal.type("Say why", bash("""sed -i 's/or "{}")/& # empty/' notes/store.py"""))
        assert "changed after its approval" in screen
        terminal.type("/bugfix approve", bash(COMMIT.format("Say why")), bash("git push"))
        assert terminal.text.count("changed after its approval") == 2 and faults_in_ci()[0] == {"work-changed"}

    # One command mends that, in the other clone too. From a script it is recorded as unattended.
    clones.hand_to(clones.first)
    run = Conversation(home, notes).type("/bugfix approve", bash(COMMIT.format("Approve")), bash("git push"))
    assert "is finished" in shown(run) and not any(denied(run))
    faults, outcome = faults_in_ci("--strict")
    assert (faults, outcome.status) == (set(), 1)
    assert "[approved-unattended]" in outcome.out and "and earlier by Grace" in outcome.out

    # Main moves in the same file, twice. The branch merges it, is rebased, and is squashed.
    main_moves("import json", "import json  # theirs")
    git(".", "pull", "-q", "--no-rebase", "--no-edit", "origin", "main")
    clones.push()
    faults, outcome = faults_in_ci()
    assert faults == set() and "and changed notes/store.py too" in outcome.out
    main_moves("# theirs", "# theirs, again")
    git(".", "pull", "-q", "--rebase", "origin", "main")
    clones.push()
    assert faults_in_ci()[0] == set()
    git(".", "reset", "-q", "--soft", "origin/main")
    clones.push()
    assert faults_in_ci()[0] == set()

    change("notes/store.py", "  # empty", "   # empty")
    clones.push()
    assert faults_in_ci()[0] == {"work-changed"}
    git(".", "reset", "-q", "--hard", "HEAD~")
    git(".", "push", "-q", "origin", "work:main")

    # Once it is merged, the run is over in the other clone too.
    git(clones.second, "switch", "-q", "main")
    git(clones.second, "pull", "-q")
    assert "has been merged" in shown(Conversation(home, clones.second).type("/bugfix resume empty-file-crashes"))
