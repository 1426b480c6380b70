import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import strategies as st

from gatewright import api
from support.files import commit, write
from support.header_lines import DESCRIPTIONS, OTHER_LINES
from support.linting import SKILL, skill
from support.seeded import given

AGENT = ".claude/agents/tidy.md"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("description: Posts to #releases.", 'description: "Posts to #releases."'),
        ("description: Tidies these:", 'description: "Tidies these:"'),
        ("description: 'The team's log.'", 'description: "The team\'s log."'),
        ('description: "Say "tidy" now."', 'description: "Say \\"tidy\\" now."'),
        ("description: >\n  Tidies.\nargument-hint: [a] [b]", 'description: >\n  Tidies.\nargument-hint: "[a] [b]"'),
        ("Description: Tidies.\nuser_invocable: no", "description: Tidies.\nuser-invocable: no"),
        ("description: T.\ndisallowed-tools: read, bash(ls *)", "description: T.\ndisallowed-tools: Read, Bash(ls *)"),
        ("description: T.\ncontext: Fork", "description: T.\ncontext: fork"),
    ],
)
def test_repair(project, before, after, line_end):
    def saved(header):
        return ("\ufeff" + skill("Caf\udce9  ", header)).replace("\n", line_end).encode("utf-8", "surrogateescape")

    path = write(project, {SKILL: saved(before)}) / SKILL
    path.chmod(0o640)
    assert [finding.rule for finding in api.lint(fix=True).findings] == ["not-utf8"]
    assert path.read_bytes() == saved(after)
    assert path.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    "header",
    ['description: "Unclosed.', "description: T.\nuser-invocable: ture", "description: a --- b", "description: a # b"],
)
def test_a_doubtful_repair_is_not_made(project, header):
    write(project, {SKILL: skill(header=header)})
    assert api.lint(fix=True).findings
    assert (project / SKILL).read_text() == skill(header=header)


@pytest.mark.parametrize(
    ("path", "lines", "harm"),
    [
        (SKILL, 'allowed_tools: ["Bash"]', "`Bash` run without asking"),
        (SKILL, "allowed-tools: read, bash(ls *)", "run without asking"),
        (SKILL, "when_to_use: Now:\nallowed-tools: Bash", "run without asking"),
        (SKILL, "Hooks: {Stop: []}", "`hooks` into effect"),
        (SKILL, "disable-model-invocation: true\nuser_invocable: false", "nobody able to start"),
        (AGENT, "allowedTools: [find]", "no tools"),
        (AGENT, "allowed-tools: Read, find", "tools that it means to have"),
        (AGENT, "tools: Read, bash", "a tool that it lacks"),
        (AGENT, "permission_mode: bypassPermissions", "`permissionMode` into effect"),
        (AGENT, "Model: gpt-4", "does not know"),
        (AGENT, "allowed-tools: Read, Grep", ""),
        (AGENT, "Model: sonnet", ""),
    ],
)
def test_a_repair_that_would_grant_or_break_waits_for_unsafe_fixes(project, cli, path, lines, harm):
    original = f"---\nname: tidy\ndescription: Tidies.\n{lines}\n---\nSort the entries.\n"
    write(project, {path: original})
    said = cli("lint", "--fix").out
    assert harm in said and ("--unsafe-fixes" in said) == ((project / path).read_text() == original) == bool(harm)
    cli("lint", "--fix", "--unsafe-fixes")
    assert (project / path).read_text() != original


def test_repairs_that_are_harmful_only_together_are_not_all_made(project):
    header = "description: Tidies these:\nwhen_to_use: Now:\nallowed-tools: Bash"
    write(project, {SKILL: skill(header=header)})
    assert api.lint(fix=True).findings and not api.preview(SKILL).tools


def test_diff_names_a_linked_file_once_by_its_real_path(project, cli):
    write(project, {"skills/tidy/SKILL.md": skill(header="description: Posts to #releases.")})
    (project / SKILL).parent.mkdir(parents=True)
    (project / SKILL).symlink_to("../../../skills/tidy/SKILL.md")
    patch = cli("lint", ".claude", "skills", "--diff").out
    assert patch.count("+++") == 1 and "+++ b/skills/tidy/SKILL.md" in patch


def test_diff_says_why_it_fails_with_nothing_to_show(project, cli):
    write(project, {SKILL: skill("See [it](gone.md).")})
    outcome = cli("lint", "--diff")
    assert (outcome.status, outcome.out) == (1, "") and "no certain repair" in outcome.err


def test_diff_writes_nothing_and_applies(project, cli):
    original = "\n" + skill("[g](Guide.md)")
    write(project, {SKILL: original, ".claude/skills/tidy/guide.md": ""})
    outcome = cli("lint", "--fix", "--diff")
    assert outcome.status == 1 and (project / SKILL).read_text() == original
    subprocess.run(["git", "apply"], input=outcome.out, text=True, check=True)
    assert (project / SKILL).read_text() == skill("[g](guide.md)")


@given(
    lead=st.sampled_from(["", "\n", "\ufeff", "\ufeff\n\n"]),
    description=st.sampled_from(DESCRIPTIONS) | st.text(" a:#\"'[]&!\\é", min_size=1).map("description: {}".format),
    others=st.lists(st.sampled_from(OTHER_LINES), max_size=3, unique=True),
    line_end=st.sampled_from(["\n", "\r\n"]),
)
def test_fix_touches_only_faults_and_settles(lead, description, others, line_end):
    original = (lead + skill("Body: #1  \n\tlast", "\n".join([description, *others]))).replace("\n", line_end).encode()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(write(folder, {SKILL: original}), SKILL)
        before = api.lint(folder)
        first, fixed = api.lint(folder, fix=True), path.read_bytes()
        second = api.lint(folder, fix=True)
        assert (path.read_bytes(), second.fixed, second.findings) == (fixed, 0, first.findings)
    assert (fixed != original) == any(finding.fixable for finding in before.findings)
    old, new = (text.decode().lstrip("\ufeff\r\n").split(line_end) for text in (original, fixed))
    assert fixed.startswith(b"\xef\xbb\xbf") == original.startswith(b"\xef\xbb\xbf")
    assert new[-4:] == old[-4:]
    for old_line, new_line in zip(old, new, strict=True):
        assert [c for c in new_line.lower() if c.isalnum()] == [c for c in old_line.lower() if c.isalnum()]


BUNDLED = {
    "references/dates.md": "# Dates\n\n## 2. Sort & merge\n\n## Notes\n\n## Notes\n\n## 1. Go\n\n## 3. Go\n",
    "references/README.md": "",
    "references/twice.md": "",
    "docs/twice.md": "",
    "examples/report.md": "",
    "scripts/lib/sort.py": "",
}


def fixed_body(project, body, **options):
    write(project, {SKILL: skill(body)} | {SKILL.replace("SKILL.md", name): text for name, text in BUNDLED.items()})
    assert api.lint(pedantic=True, **options).findings
    api.lint(fix=True, pedantic=True, **options)
    return (project / SKILL).read_text().split("---\n")[-1].strip()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("See [it](dates.md#notes).", "See [it](references/dates.md#notes)."),
        ("See [ref/dates.md](ref/dates.md).", "See [references/dates.md](references/dates.md)."),
        ("See [it](../reference/dates.md).", "See [it](references/dates.md)."),
        ("Run `./scripts/sort.py`.", "Run `./scripts/lib/sort.py`."),
        ("Run ${CLAUDE_SKILL_DIR}/sort.py now.", "Run ${CLAUDE_SKILL_DIR}/scripts/lib/sort.py now."),
        ("See [it](references/dates.md#sort-merge).", "See [it](references/dates.md#2-sort--merge)."),
        ("Follow @references/dates.md now.", "Follow @${CLAUDE_SKILL_DIR}/references/dates.md now."),
        ("Work in $CLAUDE_SKILL_DIR/docs.", "Work in ${CLAUDE_SKILL_DIR}/docs."),
        ("It is $5/month, or $2 per run.", "It is \\$5/month, or \\$2 per run."),
    ],
)
def test_repair_in_the_body(project, before, after):
    assert fixed_body(project, before) == after and not api.lint().findings


@pytest.mark.parametrize(
    "body",
    [
        "See [it](twice.md).",
        "See [it](README.md).",
        "See [it](references/date.md).",
        "See [it](../other/references/dates.md).",
        "Read `references/report.md`.",
        "See [it](references/dates.md#go).",
        "See [it](references/dates.md#1-sort-merge).",
        "Follow @references/README.md now.",
        "Name the branch $1-$2.",
        "```\nprice: $5/month\n```",
    ],
)
def test_a_doubtful_repair_in_the_body_is_not_made(project, body):
    assert fixed_body(project, body) == body


def test_a_variable_is_not_written_for_hosts_that_lack_it(project):
    body = "Follow @references/dates.md now."
    assert fixed_body(project, body, hosts=["claude-code", "codex"]) == body


@pytest.mark.parametrize("is_repository", [False, True])
def test_a_link_is_repaired_from_its_own_file(project, is_repository):
    if is_repository:
        commit(project)
    page = SKILL.replace("SKILL.md", "docs/more.md")
    write(project, {page: "[a](dates.md)", "CLAUDE.md": "[a](docs/setup.md) [b](api/calls.md)"})
    write(project, {"docs/guide/setup.md": "", "web/calls.md": ""})
    fixed_body(project, "See [more](docs/more.md).")
    assert (project / page).read_text() == "[a](../references/dates.md)"
    assert (project / "CLAUDE.md").read_text() == "[a](docs/guide/setup.md) [b](api/calls.md)"


@pytest.mark.parametrize(
    "value",
    ["Tidies notes.  #todo shorten", "Tidies notes #TODO: shorten", "Tidies notes  #shorten", "Tidies. #shorten this"],
)
def test_a_comment_is_not_quoted_into_a_description(project, value):
    write(project, {SKILL: skill(header=f"description: {value}")})
    assert api.lint(fix=True, unsafe_fixes=True).fixed == 0
