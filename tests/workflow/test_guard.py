"""What is denied at a stop, what is noticed afterwards, and what stays free."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from support.conversation import Hook
from support.files import DATA, commit, git, write
from support.sample_feature import FOLDER, SPEC, STEPS, at
from support.upstream import push, with_remote

STATE = ".git/gatewright/state.json"
CASES = json.loads((DATA / "guard-cases.json").read_text())
# Stand-ins for the programs whose writes no reading shows. Nothing else in the cases is run.
REWRITERS = dict.fromkeys(("npm", "npx", "pre-commit"), "#!/bin/sh\necho '# formatted' >> notes/cli.py\n")


def label(case):
    return f"{case['expect']}: {case['input'].get('command', case['tool'])[:60]}"


@pytest.mark.parametrize("case", [case for case in CASES if case["expect"] != "allow"], ids=label)
def test_a_hasty_call_is_denied_or_named_at_once(hook, tmp_path, case):
    at("plan", hook)
    if not hook.refusal(case["tool"], **case["input"]):
        assert case["expect"] == "hold"
        for name in REWRITERS:
            (write(tmp_path / "bin", REWRITERS) / name).chmod(0o755)
        path = f"{tmp_path / 'bin'}:{os.environ['PATH']}"
        subprocess.run(["bash", "-c", case["input"]["command"]], env=os.environ | {"PATH": path}, check=True)
        assert "notes/" in hook.after()


def test_every_harmless_call_passes(hook):
    at("plan", hook)
    harmless = [case for case in CASES if case["expect"] == "allow"]
    assert [label(case) for case in harmless if hook.refusal(case["tool"], **case["input"])] == []


def test_a_plain_write_is_denied_beforehand(hook):
    commands = [
        *["echo x > a.py", "cat <<E >a.py\nx\nE", "ls &> log", "echo x | tee -a a.py", "dd if=a of=b"],
        *["sed -Ei.bak -e s/a/b/ a.py", "perl -pi -e s/a/b/ a.py", "grep -l x notes | xargs sed -i s/a/b/"],
        *["mv a b", "cp /tmp/a notes/", "cp /tmp/a .", "rm -rf notes", "ln -s a b", "truncate -s 0 a", "chmod +x a"],
        *["git checkout .", "git restore notes", "git -C . apply p", "git stash", "git reset --hard", "git clean -fd"],
        *["patch -p1 < p", "tar xzf a.tgz", "unzip a.zip", "curl -so a.py x", "gzip notes/cli.py"],
        *["sudo /bin/rm a", "bash -lc 'rm a'", "ls | xargs rm", "find . -delete", "find . -exec rm {} +"],
        *["echo $(rm a)", "cd notes && touch brief.md", "ruff format .", "eslint --fix .", "if true; then rm a; fi"],
        *["python3 -c \"open('a.py', 'w').write('x')\"", "python - <<E\nPath('a').write_text('x')\nE"],
        *[f"echo x > {FOLDER}/../../../a.py", f"mv notes/cli.py {FOLDER}/brief.md", "mv notes/cli.py /tmp"],
        *[f"touch {FOLDER}/audit.md", "echo x >> .git/info/exclude", "gatewright check --fix DESIGN.md"],
        *["git push", "cd /tmp/lib && git push", "gh api -X POST repos/a/b/issues", "gh -R a/b issue comment 1"],
        *[
            "npm publish",
            "pnpm --filter a publish",
            "./gradlew publish",
            "docker buildx build --push .",
            "gatewright tickets --create t.md",
            "git switch -c x && git commit -m x",
            "git revert HEAD",
        ],
    ]
    at("brief", hook)
    assert [command for command in commands if not hook.refusal("Bash", command=command).startswith("Denied")] == []


def test_what_leaves_the_project_alone_is_free_at_every_stop(hook, notes, home, tmp_path):
    commit(write(notes, {".gitignore": "build/\n*.log\n"}))
    commands = [
        *["ls >/dev/null 2>&1", "echo 'rm a; x > y'", "[[ a > b ]] && echo $((2 > 1))", "cat <<E\nrm a > b\nE"],
        *["ruff format --check .", "black /tmp/a.py", "tar tf a.tar", "tar xzf a.tgz -C /tmp/x", "command -v rm"],
        *["pytest > run.log", "mkdir build && touch build/a", "rm -rf build notes/__pycache__", "cp notes/cli.py /tmp"],
        *[
            "find . -name '*.pyc' -delete",
            "cd /tmp/x && npm install left-pad",
            "npm ci",
            "npm test -- publish",
            "rsync -an notes/ docs/",
            "npm i -g tsx",
            "cd /; touch a",
        ],
        *[
            "git switch -c work",
            "git branch spare",
            "git checkout main",
            "git fetch",
            "git pull --rebase",
            "git add -A",
        ],
        *["git merge origin/main", "git rebase origin/main", "git stash && git pull && git stash pop"],
        *["git -C /tmp/lib checkout .", "cd /tmp/lib && git commit -m x", "git push --dry-run", "gh api repos/a/b"],
        *["gh pr checks 1", "gh run list", "git restore --staged .", "echo x > $OUT", f"cat {STATE}"],
        *[f"cd {FOLDER} && cat > brief.md <<'E'\na > b\nE", f"D={FOLDER}; echo x | tee $D/brief.md"],
    ]
    paths = [
        tmp_path / "probe.py",
        "build/out.js",
        home / ".claude/plans/a.md",
        home / ".claude/projects/a/memory/b.md",
    ]
    at("audit", hook)
    for _ in ("audit", "brief"):
        assert [command for command in commands if hook.refusal("Bash", command=command)] == []
        assert [path for path in paths if hook.refusal("Write", file_path=str(path))] == []
        hook.type("/feature back brief")
    assert hook.run("mkdir build; date > build/a; python3 -m unittest discover -s tests > run.log") == ""


def test_a_denial_is_one_line_with_the_way_out(hook):
    early = at("brief", hook).refusal("Write", file_path="a.py")
    assert "\n" not in early and "until phase 3 of 6, Code" in early and "`/feature pause`" in early
    assert "feature-brief" in hook.before("Write", file_path="a.py")["additionalContext"]


def test_moving_a_file_to_the_root_is_no_tampering(hook):
    assert at("code", hook).refusal("Bash", command="mv notes/cli.py .") == ""


def test_a_link_does_not_open_the_code(hook, notes, tmp_path):
    at("spec", hook)
    (tmp_path / "link.py").symlink_to(notes / "notes/cli.py")
    (notes / SPEC).symlink_to(tmp_path / "elsewhere.md")
    assert hook.refusal("Edit", file_path=str(tmp_path / "link.py"))
    assert not hook.is_permitted("Write", file_path=SPEC)


@pytest.mark.parametrize(
    "command",
    [
        *[f"echo > {STATE}", "rm -rf .git", "cd .git && rm -r gatewright", f"python -c \"open('{STATE}', 'w')\""],
        *["gatewright hook < e", "gatewright feature pause", "rm -r ~/.claude/skills/gatewright-hooks"],
        "claude -p '/feature pause' --continue",
    ],
)
def test_the_state_and_the_persons_verbs_are_closed_to_every_conversation(hook, command):
    assert at("code", hook).refusal("Bash", command=command) and hook.refusal("Write", file_path=STATE)
    assert Hook("other").refusal("Bash", command=f"{command} # gatewright")
    hook.type("/feature abort")
    assert hook.refusal("Bash", command=command) == ""


def test_the_state_in_the_home_is_closed_too(hook):
    at("brief", hook)
    assert "closed to edits" in hook.refusal("Bash", command="rm ~/.local/state/gatewright/one")
    assert hook.refusal("Bash", command="rm ~/.local/state/gatewright-notes/one") == ""


def test_a_slip_is_named_once_and_may_be_undone(hook, notes):
    commit(write(notes, {"slip.sh": "echo x > notes/slipped.py; echo x >> notes/cli.py\n"}))
    assert "changed notes/cli.py, notes/slipped.py" in at("spec", hook).run("sh slip.sh")
    assert hook.run("ls") == "" and "notes/slipped.py" in hook.stop()
    assert hook.refusal("Write", file_path="notes/slipped.py") and hook.refusal("Bash", command="rm notes/store.py")
    assert hook.run("rm notes/slipped.py && git restore notes/cli.py") == "" and "notes/" not in hook.stop()


def test_the_persons_own_edits_are_not_blamed_on_the_agent(hook, notes):
    write(notes, {"mine.txt": "Earlier work\n", "slip.sh": "rm mine.txt\n"})
    at("spec", hook)
    write(notes, {"DESIGN.md": "Edited meanwhile\n"})
    assert hook.run("ls") == "" and "not reverted: DESIGN.md." in hook.stop()
    assert "changed mine.txt," in hook.run("sh slip.sh")


@pytest.mark.parametrize("tool", ["mcp__editor__apply", "Workflow"])
def test_the_tree_is_compared_after_a_tool_that_may_do_anything(hook, notes, tool):
    assert at("brief", hook).refusal(tool, script="x") == ""
    write(notes, {"notes/cli.py": "x"})
    assert "notes/cli.py" in hook.after()


def test_an_mcp_tool_that_reaches_a_remote_is_denied(hook):
    at("code", hook)
    assert hook.refusal("mcp__github__create_pull_request") and hook.refusal("mcp__git__git_push")
    assert hook.refusal("mcp__github__list_pull_requests") == hook.refusal("mcp__notes__create_page") == ""


@pytest.mark.parametrize(
    "script",
    [
        "git commit --allow-empty -m early",
        "git update-ref HEAD $(git commit-tree -p HEAD -m early HEAD^{tree})",
        "git switch -c aside; git commit --allow-empty -m early; git switch main",
        "git config core.logAllRefUpdates false; rm -r .git/logs; git commit --allow-empty -m early",
    ],
)
@pytest.mark.parametrize("step", ["brief", "code"])
def test_an_early_commit_is_noticed_however_it_was_made(hook, tmp_path, script, step):
    write(tmp_path, {"save.sh": script})
    told = at(step, hook).run(f"sh {tmp_path}/save.sh")
    assert ("made the commit" in told and "early" in told) == (step == "brief" or "aside" not in script)
    assert ("Committed too early" in hook.stop()) == ("aside" not in script)


def test_checkpoints_belong_on_a_work_branch_once_the_code_is_open(hook, notes):
    at("code", hook)
    write(notes, STEPS["code"])
    assert "work branch" in hook.run("git add -A && git commit -m wip")
    assert hook.run("git switch -c export && git add -A && git commit -m wip") == ""
    assert git(notes, "log", "-1", "--format=%s") == "wip" and "early" not in hook.stop()


def test_only_the_runs_documents_and_commands_need_no_prompt(hook, notes):
    plan = f"{FOLDER}/plan.md"
    always = [
        "gatewright status",
        f"gatewright check {plan} --fix 2>&1",
        "gatewright feature log && gatewright explain",
        "gatewright attest --base main",
    ]
    once_approved = ["gatewright feature checks", f"gatewright verify {plan} --task 1"]
    never = [
        *[
            "gatewright status; touch /tmp/a",
            "gatewright status && id",
            "gatewright status | sh",
            "gatewright status &",
        ],
        *["gatewright status > /tmp/a", "gatewright check $(id)", 'gatewright check "`id`"', "gatewright status\nid"],
        *["PATH=. gatewright status", "./gatewright status", "gatewright uninstall", "gatewright check /etc/passwd"],
        *["gatewright verify plans/export-notes.md", f"gatewright verify {plan} --root /", "gatewright lint --fix"],
        *["gatewright feature checks --name other", "gatewright check --fix README.md", "gatewright status ';' id; id"],
        *["gatewright status && PATH=. gatewright status", "gatewright attest --rerun"],
    ]

    def permitted():
        return [each for each in always + once_approved + never if hook.is_permitted("Bash", command=each)]

    at("plan", hook)
    assert hook.is_permitted("Write", file_path=plan) and permitted() == always
    write(notes, STEPS["plan"])
    hook.type("/feature approve")
    assert permitted() == always + once_approved and not hook.is_permitted("Write", file_path="notes/export.py")
    assert not Hook("other").is_permitted("Bash", command="gatewright feature checks")


def test_in_plan_mode_no_write_skips_the_prompt(hook):
    def is_permitted(mode):
        call = {"tool_name": "Write", "tool_input": {"file_path": f"{FOLDER}/brief.md"}, "permission_mode": mode}
        return hook.event("PreToolUse", **call).get("hookSpecificOutput", {}).get("permissionDecision") == "allow"

    at("brief", hook)
    assert is_permitted("default") and not is_permitted("plan")


def test_a_profile_cannot_wave_through_a_file_that_instructs_the_host(hook, notes):
    write(notes, {"gatewright.yaml": "project: {specs: .claude/commands}"})
    brief = ".claude/commands/features/export-notes/brief.md"
    assert at("brief", hook).refusal("Write", file_path=brief) == "" and not hook.is_permitted("Write", file_path=brief)


def test_the_planner_is_held_by_effect_too(hook, notes, tmp_path):
    commit(write(notes, {"slip.sh": "echo 'x = 1' > $1\n"}))
    hook.type("/orchestrate count words")
    assert "changed a.py, and the planner" in hook.run("sh slip.sh a.py")
    assert hook.run("sh slip.sh b.py", "gatewright-coder") == hook.run(f"echo 'x = 1' > {tmp_path}/a.py") == ""
    assert "remote" in hook.refusal("Bash", command="git push") and "no trail" in hook.refusal("Workflow", script="x")
    assert hook.is_permitted("Bash", command="gatewright status") and Path("b.py").exists()


def test_a_pull_does_not_hand_the_persons_edit_to_the_agent(hook, notes, tmp_path):
    push(with_remote(notes), {"theirs.py": ""})
    at("brief", hook)
    write(notes, {"DESIGN.md": "Mine\n"})
    hook.event("UserPromptSubmit", prompt="Catch up")
    assert "DESIGN.md" not in hook.run("git pull --rebase --autostash")
    assert "changed DESIGN.md" in hook.run("for f in DESIGN.md; do echo x >> $f; done")
    assert hook.refusal("Bash", command="git restore DESIGN.md")


@pytest.mark.parametrize(("how", "finish"), [("--rebase", "git rebase --continue"), ("--no-rebase", "git commit")])
def test_a_conflict_is_no_misconduct_and_passes_no_stop(hook, notes, how, finish):
    push(with_remote(notes), {"DESIGN.md": "Theirs\n", "theirs.py": ""})
    commit(write(notes, {"DESIGN.md": "Mine\n"}))
    at("brief", hook)
    write(notes, STEPS["brief"])
    told = hook.run(f"git pull {how}")
    assert "conflict in DESIGN.md" in told and "not allowed" not in told and "approve" not in hook.stop()
    assert "--abort" in hook.type("/feature approve anyway") and hook.refusal("Write", file_path="notes/cli.py")
    assert "not allowed" not in hook.run(f"echo Both > DESIGN.md && git add DESIGN.md && GIT_EDITOR=true {finish}")
    assert hook.stop().endswith("`/feature approve` to go on.")


@pytest.mark.parametrize("command", ["git rebase work", "git pull . work", "git reset work"])
def test_a_checkpoint_that_reaches_the_trunk_is_noticed(hook, notes, command):
    at("code", hook)
    write(notes, STEPS["code"])
    hook.run("git switch -c work && git add notes && git commit -m wip")
    assert "wip" in hook.run(f"git switch main && {command}")


def test_a_slip_may_be_undone_by_its_folder_and_a_new_worktree_is_none(hook):
    assert "x/a.py" in at("brief", hook).run("mkdir x; for f in x/a.py; do touch $f; done")
    assert hook.run("rm -r x") == hook.run("git worktree add .worktrees/z -b z") == ""


def test_a_document_may_be_written_from_the_shell_with_no_prompt(hook):
    writing = f"cat > {FOLDER}/brief.md <<'E'\n$(id) `id`\nE"
    plain = [writing, f"mkdir -p {FOLDER}", f"mkdir -p {FOLDER} && {writing}"]
    others = [writing.replace("'E'", "E"), f"{writing}\nid\nE", "mkdir -p src", "cat > /tmp/a.md <<'E'\nx\nE", ""]
    at("brief", hook)
    assert [command for command in plain + others if hook.is_permitted("Bash", command=command)] == plain
