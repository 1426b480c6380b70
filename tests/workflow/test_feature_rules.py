"""The finer points of /feature, with events given straight to the hook."""

import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from gatewright import api
from gatewright.text.validation import schema
from support.conversation import Hook
from support.documents import change
from support.files import commit, git, write
from support.sample_feature import FINAL_ADR, FOLDER, SPEC, START, STEPS, TEST, advance_to

STATE = Path(".git/gatewright/features.json")


@pytest.fixture
def hook(notes):
    return Hook()


def at(step, hook):
    advance_to(step, Path.cwd(), hook.type)
    return hook


@pytest.mark.parametrize(
    "command",
    [
        *["echo x > a.py", "echo x >>notes/cli.py", "cat <<E >a.py\nx\nE", "ls &> log", "echo x | tee -a a.py"],
        *["sed -i s/a/b/ notes/cli.py", "sed -Ei.bak -e s/a/b/ a.py", "perl -pi -e s/a/b/ a.py", "dd if=a of=b"],
        *[
            "mv a b",
            "cp a notes/",
            "rm -rf notes",
            "touch a",
            "mkdir src",
            "ln -s a b",
            "truncate -s 0 a",
            "chmod +x a",
        ],
        *["git checkout .", "git -C . apply p", "git stash", "patch -p1 < p", "tar xzf a.tgz", "curl -so a.py x"],
        *[
            "sudo /bin/rm a",
            "bash -lc 'rm a'",
            "ls | xargs rm",
            "find . -delete",
            "find . -exec rm {} +",
            "echo $(rm a)",
        ],
        *["cd notes && touch brief.md", "ls; (cd /; touch a)", "echo x > $OUT", "ruff format .", "eslint --fix ."],
        *["python3 -c \"open('a.py', 'w').write('x')\"", "python - <<E\nPath('a').write_text('x')\nE"],
        *["if true; then rm a; fi", f"echo x > {FOLDER}/../../../a.py", f"mv notes/cli.py {FOLDER}/brief.md"],
    ],
)
def test_a_plain_shell_write_is_denied(hook, command):
    assert at("brief", hook).refusal("Bash", command=command).startswith("Held")


@pytest.mark.parametrize(
    "command",
    [
        *["pytest -q 2>&1 | tail", "ls >/dev/null 2>&1", "grep -rn 'a > b' . | sed -n 1p", "echo 'rm a; x > y'"],
        *["git log --oneline", "git stash list", "git diff HEAD", "cargo test", "npm test -- --watch=false", "sort a"],
        *["ruff format --check .", "[[ a > b ]] && echo $((2 > 1))", "awk '$1 > 3' a", "tar tf a.tar", "command -v rm"],
        *["python3 -c \"print(open('a').read())\"", "diff <(ls) <(ls)", "cat <<E\nrm a > b\nE", "ls # > a"],
        *[
            f"mkdir -p {FOLDER}",
            f"cd {FOLDER} && cat > brief.md <<'E'\na > b\nE",
            f"D={FOLDER}; echo x | tee $D/brief.md",
        ],
        *[f"gatewright check --fix {FOLDER}/brief.md", "gatewright status", "cat .git/gatewright/features.json"],
    ],
)
def test_reading_testing_and_the_features_own_documents_are_allowed(hook, command):
    assert at("brief", hook).refusal("Bash", command=command) == ""


def test_a_link_does_not_open_the_code(hook, notes):
    at("spec", hook)
    (notes / "specs/link.md").symlink_to("../notes/cli.py")
    assert hook.refusal("Edit", file_path="specs/link.md") and hook.refusal("mcp__files__write_file", path="a.py")


@pytest.mark.parametrize(
    "command",
    [
        f"echo > {STATE}",
        "rm -rf .git",
        "cd .git && rm -r gatewright",
        f"python -c \"open('{STATE}', 'w')\"",
        "gatewright hook < e",
    ],
)
def test_the_state_is_closed_even_when_code_is_open(hook, command):
    assert at("code", hook).refusal("Bash", command=command) and hook.refusal("Write", file_path=str(STATE))


def test_nothing_is_blocked_once_the_feature_has_ended(hook):
    at("brief", hook).type("/feature abort")
    assert hook.refusal("Bash", command="rm -r .git/gatewright") == ""


def test_a_verb_counts_only_as_the_whole_argument(hook, notes, cli):
    at("brief", hook)
    write(notes, STEPS["brief"])
    assert "Did you mean" in hook.type("/feature aprove")["reason"]
    hook.event("UserPromptSubmit", prompt="/feature approve")
    for description in ("approve invoices in bulk", "resume uploads"):
        hook.type(f"/feature {description}")
    status = cli("status").out
    assert "[x]" not in status and "approve-invoices-bulk (paused)" in status and "resume-uploads (running)" in status
    hook.type("/feature resume export-notes")
    assert "approved phase 1" in hook.type("/feature  Approve ")["systemMessage"]


def test_ticks_and_repaired_lines_reopen_nothing(hook, notes, cli):
    plan = f"{FOLDER}/plan.md"
    at("plan", hook)
    write(notes, STEPS["plan"])
    change(plan, "\n", f"\n\nBase commit: {git(notes, 'rev-parse', 'HEAD')}\n")
    hook.type("/feature approve")
    write(notes, STEPS["code"])
    change("notes/store.py", "import json", "import json\nimport os")
    assert cli("verify", plan, "--task", 1).status == 0 and api.check(plan, fix=True).fixed == 1
    assert hook.refusal("Write", file_path="a.py") == ""
    write(notes, {SPEC: FINAL_ADR})
    assert "+Implemented" in hook.refusal("Write", file_path="a.py")


def test_phase_6_may_complete_the_spec_and_not_rewrite_it(hook, notes):
    assert "not Implemented" in at("finalise", hook).type("/feature approve")["reason"]
    assert hook.refusal("Write", file_path="README.md") == ""
    write(notes, {SPEC: FINAL_ADR.replace("any editor", "a browser")})
    assert "phase 2" in hook.event("Stop")["systemMessage"]


def test_checks_are_evidence_for_one_tree(hook, notes, cli):
    at("tests", hook)
    write(notes, STEPS["tests"])
    assert cli("feature", "checks").status == 0 and "passed" in hook.event("Stop")["systemMessage"]
    write(notes, {"tests/test_export.py": TEST.format(False), "gatewright.yaml": "project: {checks: ['true']}"})
    assert "not been run on this tree" in hook.event("Stop")["systemMessage"]
    assert "failed with status 1" in hook.type("/feature approve")["reason"]


def test_code_changed_after_its_tests_blocks_the_audit(hook, notes):
    at("audit", hook)
    write(notes, STEPS["audit"] | {"notes/export.py": "changed = True\n"})
    assert "notes/export.py" in hook.type("/feature approve")["reason"]


def test_spec_numbers_avoid_other_branches_and_worktrees(hook, notes, tmp_path, monkeypatch):
    git(notes, "checkout", "-qb", "other")
    write(notes, {"specs/004-other.md": "x"})
    git(notes, "add", "-A")
    git(notes, "commit", "-qm", "Other")
    git(notes, "checkout", "-q", "main")
    git(notes, "worktree", "add", "-q", "--detach", tmp_path / "second")
    assert "specs/005-export-notes.md" in at("spec", hook).refusal("Write", file_path="a.py")
    monkeypatch.chdir(tmp_path / "second")
    assert hook.refusal("Write", file_path="a.py") == ""
    assert "specs/006-export-notes.md" in at("spec", hook).refusal("Write", file_path="a.py")


def test_a_folder_without_git(project, cli):
    hook = Hook()
    write(project, {"old.py": ""})
    hook.type(START)
    write(project, {"new.py": ""})
    assert "not reverted: new.py." in hook.event("Stop")["systemMessage"]
    commit(project)
    assert "[>] 1 Brief" in cli("status").out and "features.json" not in git(project, "ls-files")


@pytest.mark.parametrize(
    ("on_terminal", "variables", "status"), [(True, {}, 0), (False, {}, 1), (True, {"CLAUDECODE": "1"}, 1)]
)
def test_only_a_person_approves_from_a_shell(hook, notes, on_terminal, variables, status):
    at("brief", hook)
    write(notes, STEPS["brief"])
    stdin = pty.openpty()[1] if on_terminal else subprocess.DEVNULL
    command = [sys.executable, "-m", "gatewright", "feature", "approve"]
    assert subprocess.run(command, stdin=stdin, env=os.environ | variables, check=False).returncode == status


@pytest.mark.parametrize("damage", ["", "{", "[]", '{"version": 1, "features": {"a": {}}}', '{"version": 9}'])
def test_damaged_state_is_reported_and_kept(hook, cli, damage):
    at("brief", hook)
    STATE.write_text(damage)
    for reply in (hook.event("PreToolUse", tool_name="Write", tool_input={"file_path": "a.py"}), hook.type(START)):
        assert "No stop is being held" in reply["systemMessage"] and "deny" not in json.dumps(reply)
    assert "features.json" in cli("status").err and STATE.read_text() == damage


def test_the_state_fits_its_schema(hook):
    at("finalise", hook).type("/feature back")
    jsonschema.validate(json.loads(STATE.read_text()), schema("features"))
