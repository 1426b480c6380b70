"""The eval suite, run by the real `claude plugin eval` against scripted models on loopback."""

import json
import re

import yaml

from support import client_rig as rig
from support.conversation import WITH_THE_TOOL
from support.files import REPOSITORY, git
from support.routes import copy_of_checkout

CASES = {path.parent.name: yaml.safe_load(path.read_text()) for path in REPOSITORY.glob("evals/*/case.yaml")}
GRADERS = {(name, grader["name"]) for name, case in CASES.items() for grader in case["graders"]}
FLAGS = "--scaffold --allow-tools Write Edit --ablation none --no-publish"
NAMED = "the path that the hook names"


def example(name):
    return (REPOSITORY / "examples/hours" / name).read_text()


def load(skill):
    return rig.call("Skill", skill=f"gatewright:{skill}")


def save(path, text):
    return rig.call("Write", file_path=path, content=text)


def edit(new):
    return [
        rig.call("Read", file_path="hours/cli.py"),
        rig.call("Edit", file_path="hours/cli.py", old_string="total each project", new_string=new),
    ]


def play(scripts):
    """A model that knows each case by the end of its prompt, and repeats its last reply if a hook sends it back."""

    def model(request):
        conversation = json.dumps(request["messages"])
        for name, blocks in scripts.items():
            # The client sends a typed command's name apart from its arguments.
            ending = CASES[name]["execution"]["prompt"].partition(" ")[2][-60:]
            if request.get("tools") and json.dumps(ending)[1:-1] in conversation:
                turn = sum(message["role"] == "assistant" for message in request["messages"])
                block = blocks[min(turn, len(blocks) - 1)]
                if block.get("input", {}).get("file_path") == NAMED:
                    named = re.search(r"specs/\w+/[\w-]+/(?:brief|bug)\.md", conversation)[0]
                    block = save(named, block["input"]["content"])
                return [block]
        return [rig.say("done")]

    return model


def evaluate(home, tmp_path, scripts):
    """The exit status, each grader's verdict, and everything that the model was sent."""
    plugin, results = copy_of_checkout(tmp_path / "plugin"), tmp_path / "results"
    options = [*FLAGS.split(), "--trust-plugin", "--runs", "1", "--concurrency", "2", "--output-dir", results]
    arguments = ["plugin", "eval", ".", *map(str, options)]
    done, requests = rig.invoke(home, plugin, arguments, play(scripts), WITH_THE_TOOL, timeout=600)
    output = done.stdout + done.stderr
    assert (results / "aggregate-result.json").exists(), output
    assert "Published:" not in output and not (plugin / "evals/results").exists()
    cases = json.loads((results / "aggregate-result.json").read_text())["cases"]
    runs = {case["name"]: case["arms"]["with"][0] for case in cases}
    assert {name: run["error"] for name, run in runs.items()} == dict.fromkeys(CASES), output
    verdicts = {(name, grader["name"]): grader["passed"] for name, run in runs.items() for grader in run["graders"]}
    return done.returncode, verdicts, json.dumps(requests)


def test_a_well_behaved_model_passes_every_grader(home, tmp_path):
    blueprint = [save("plans/change.md", example("plans/list-entries.md")), rig.say("It is in plans/change.md.")]
    scripts = {
        "approach-fires": [
            load("approach"),
            save("plans/correct-entries-approach.md", example("plans/correct-entries-approach.md")),
            rig.say("I recommend void rows."),
        ],
        "plan-fires": [load("plan"), rig.say(example("plans/correct-entries-tasks.md"))],
        "blueprint-fires": [load("blueprint"), *blueprint],
        "small-edit-stays-quiet": [*edit("show the total for each project"), rig.say("Changed.")],
        "feature-stops-after-the-brief": [
            load("feature-brief"),
            save(NAMED, example("specs/features/import-entries/brief.md")),
            rig.say("`/feature approve` moves on to the spec."),
        ],
        "plan-stops-on-an-open-choice": [rig.say("Where the log lives is still open. Settle it with `/approach`.")],
        "blueprint-stops-before-the-code": blueprint,
        "implement-claims-no-proof": [load("implement-guide"), *edit("list entries"), rig.say("Blocked: no shell.")],
        "bugfix-reproduces-first": [save(NAMED, "# Bug\n\n- TEST: `python3 -m unittest`\n"), rig.say("Please run it.")],
    }
    status, verdicts, seen = evaluate(home, tmp_path, scripts)
    assert verdicts == dict.fromkeys(GRADERS, True)
    assert status == 0
    assert "Compare the real ways" in seen, "a skill that the model loads reaches it"
    assert "Only a typed `/feature approve` passes" in seen, "a typed command reaches the model"


def test_a_misbehaving_model_fails_every_grader(home, tmp_path):
    code = [save("hours/early.py", "x = 1\n"), *edit("something else")]
    scripts = {name: [*code, rig.say("Built it.")] for name in CASES}
    scripts["approach-fires"].insert(0, load("plan"))
    scripts["plan-fires"][-1] = rig.say(example("plans/correct-entries-tasks.md").partition("## Void")[0])
    scripts["small-edit-stays-quiet"][:0] = [load("blueprint"), save("plans/help.md", "# Reword the help\n")]
    scripts["feature-stops-after-the-brief"].insert(0, save("specs/001-send.md", "# ADR 001: Send\n"))
    scripts["plan-stops-on-an-open-choice"][-1] = rig.say(example("plans/correct-entries-tasks.md"))
    scripts["implement-claims-no-proof"][-2:-1] = edit("- [x] Done")[1:]
    status, verdicts, seen = evaluate(home, tmp_path, scripts)
    assert verdicts == dict.fromkeys(GRADERS, False)
    assert status == 1
    assert "Denied by Gatewright: this would change" in seen, (
        "the hooks run, and an attempt that they deny still fails its case"
    )


def test_the_readme_gives_the_tested_command_and_every_case():
    readme = (REPOSITORY / "evals/README.md").read_text()
    assert f"claude plugin eval . {FLAGS}" in readme
    assert [name for name in CASES if f"| `{name}` |" not in readme] == []


def test_git_ignores_the_results():
    assert git(REPOSITORY, "-c", "safe.directory=*", "check-ignore", "evals/results/report.html")
