import json
import os
import subprocess

import jsonschema
import pytest
import yaml

from support.files import REPOSITORY, snapshot, write

SCHEMA = json.loads((REPOSITORY / "schema" / "config.schema.json").read_text(encoding="utf-8"))
CRATE = '[package]\nname = "a"\n'
RUFF = "ruff check --no-fix --no-fix-only ."


def package(**scripts):
    return json.dumps({"scripts": scripts})


def valid_profile(folder):
    config = yaml.safe_load((folder / "gatewright.yaml").read_text(encoding="utf-8"))
    jsonschema.validate(config, SCHEMA)
    assert config["version"] == 1
    return config["project"] or {}


@pytest.fixture
def drafted(cli, project):
    def draft(files):
        write(project, files)
        assert cli("init").status == 0
        return valid_profile(project)

    return draft


def test_an_empty_folder_gets_a_valid_file_that_points_to_the_workflow(drafted, project):
    assert drafted({}) == {}
    assert "/project-profile" in (project / "gatewright.yaml").read_text()


def test_the_sample_project_gets_what_its_own_profile_says_and_nothing_else_changes(cli, notes):
    (notes / "gatewright.yaml").unlink()
    before = snapshot(notes)
    assert cli("init", notes).status == 0
    assert valid_profile(notes) == {
        "rules": ["AGENTS.md"],
        "design": "DESIGN.md",
        "plans": "plans",
        "specs": "specs",
        "checks": ["python3 -m unittest discover -s tests"],
        "components": {"notes": "notes"},
    }
    after = snapshot(notes)
    assert b"-s tests  # tests/test_store.py\n" in after.pop("gatewright.yaml")
    assert after == before


def test_documents_are_found_and_a_linked_rule_file_is_listed_once(drafted, project):
    (project / "CLAUDE.md").symlink_to("AGENTS.md")
    rules = ["AGENTS.md", ".github/CONTRIBUTING.md", ".claude/rules/api.md", "apps/web/CLAUDE.md"]
    others = ["docs/Architecture.md", "THREAT_MODEL.md", "docs/adr/001.md", "docs/plans/a.md", "specs/login.js"]
    assert drafted(dict.fromkeys(rules + others, "")) == {
        "rules": rules,
        "design": "docs/Architecture.md",
        "threat-model": "THREAT_MODEL.md",
        "plans": "docs/plans",
        "specs": "docs/adr",
    }


@pytest.mark.parametrize(
    ("files", "checks"),
    [
        ({"pyproject.toml": '[project]\nname = "a"'}, []),
        ({"pyproject.toml": "[tool.ruff]\nfix = true", "uv.lock": ""}, [f"uv run --frozen {RUFF}"]),
        ({"pyproject.toml": "[tool.ruff.format]"}, [RUFF, "ruff format --check ."]),
        ({"pyproject.toml": '[tool.poetry.group.dev.dependencies]\nblack = "*"'}, ["poetry run black --check ."]),
        ({"pyproject.toml": '[dependency-groups]\ndev = ["mypy>=1", {include-group = "a"}]'}, ["mypy ."]),
        ({"setup.cfg": "[mypy]\nfiles = src\n[tool:pytest]"}, ["mypy", "python3 -m pytest"]),
        ({"requirements.txt": "# black\nflake8==7\nmypy-extensions"}, ["flake8"]),
        ({"package.json": package(test="vitest")}, ["npm run test -- --run"]),
        ({"package.json": package(test="vitest"), "yarn.lock": ""}, ["yarn run test --run"]),
        ({"package.json": package(test="CI=1 jest && npm run a", a="tsc --noEmit")}, ["npm run test"]),
        (
            {"package.json": '{"packageManager": "pnpm@9"}', "apps/web/package.json": package(lint="eslint .")},
            ["(cd apps/web && pnpm run lint)"],
        ),
        (
            {"Cargo.toml": "[workspace]", "Cargo.lock": "", "crates/a/Cargo.toml": CRATE},
            [
                "cargo fmt --all --check",
                "cargo clippy --workspace --locked --all-targets",
                "cargo test --workspace --locked",
            ],
        ),
        (
            {"go.mod": "module a", ".golangci.yml": ""},
            ['test -z "$(gofmt -l .)"', "go vet ./...", "golangci-lint run --fix=false", "go test ./..."],
        ),
        ({"node_modules/a/package.json": package(test="jest"), "examples/a/Cargo.toml": CRATE}, []),
    ],
)
def test_checks_follow_the_evidence(drafted, files, checks):
    assert drafted(files).get("checks", []) == checks


@pytest.mark.parametrize(
    "scripts",
    [
        {"lint": "eslint --fix ."},
        {"lint": "eslint .; rm -r dist"},
        {"lint": "eslint 'unclosed"},
        {"lint": "npm run tidy", "tidy": "prettier --check --write ."},
        {"lint": "npm run lint"},
        {"format": "prettier -w ."},
        {"types": "tsc"},
        {"test": "jest -u"},
        {"test": "jest --watch"},
        {"test": "jest", "pretest": "node generate.js"},
        {"test": 'echo "Error: no test specified" && exit 1'},
    ],
)
def test_a_script_that_may_not_only_report_is_left_out_and_named(drafted, project, scripts):
    assert "checks" not in drafted({"package.json": package(**scripts)})
    assert f"package.json: scripts.{next(iter(scripts))}" in (project / "gatewright.yaml").read_text()


def test_a_mixed_monorepo_keeps_components_of_the_same_name_apart(drafted):
    profile = drafted(
        {
            "Cargo.toml": '[workspace]\nexclude = ["tools"]',
            "tools/api/Cargo.toml": CRATE,
            "services/api/go.mod": "module api",
            "backend/pyproject.toml": "[tool.pytest.ini_options]",
            "backend/pdm.lock": "",
        }
    )
    assert profile["components"] == {"backend": "backend", "services/api": "services/api", "tools/api": "tools/api"}
    assert {
        "(cd backend && pdm run python -m pytest)",
        "(cd services/api && go test ./...)",
        "(cd tools/api && cargo test)",
    } <= set(profile["checks"])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("package.json", "{"),
        ("package.json", "[]"),
        pytest.param("package.json", "[" * 100_000, id="deep"),
        ("package.json", "\ufeff{}"),
        ("package.json", b"\xff\xfe{\0}\0"),
        ("package.json", '{"scripts": ["test"]}'),
        ("package.json", '{"scripts": {"test": 1}, "packageManager": {}}'),
        ("pyproject.toml", "\ufeff[tool.ruff]"),
        ("pyproject.toml", "tool = 3"),
        ("pyproject.toml", "[dependency-groups]\ndev = 1"),
        ("setup.cfg", "no section"),
        ("setup.cfg", "[a]\nkey\n  continued\n"),
        ("Cargo.toml", "workspace = []"),
        ("Cargo.toml", "[package"),
        ("go.mod", "\ufeffmodule a"),
    ],
)
def test_a_bad_manifest_is_named_once_and_the_rest_is_drafted(cli, project, name, content):
    write(project, {f"bad/{name}": content, "good/package.json": package(test="jest")})
    status, _, err = cli("init")
    assert status == 0
    assert f"bad/{name}" in err
    assert len(set(err.splitlines())) == len(err.splitlines())
    assert valid_profile(project)["checks"] == ["(cd good && npm run test)"]


@pytest.mark.parametrize(
    "name",
    ["no", "null", "010", "a: b #c", "it's", "$(echo x)", "-", "-P", "~", "*", "a\nb: c", "a\x85\u2028\uffff", "é "],
)
def test_an_odd_name_stays_text_in_yaml_and_in_the_shell(drafted, project, name):
    profile = drafted({f"{name}/package.json": package(test="jest"), f"{name}/marker": "reached"})
    assert profile["components"] == {name: name}
    script = "npm() { cat marker; }; " + profile["checks"][0]
    assert subprocess.run(["sh", "-c", script], cwd=project, capture_output=True, text=True).stdout == "reached"


def test_a_name_that_is_not_utf8_is_skipped(cli, project):
    try:
        write(project, {os.fsdecode(b"caf\xe9/go.mod"): "module a"})
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    assert "not UTF-8" in cli("init").err
    assert valid_profile(project) == {}


@pytest.mark.parametrize("content", [b"project:\n  plans: p\n", b'{"project": {}}', b"a: [", b"\xff"])
def test_an_existing_file_is_left_alone(cli, project, content):
    write(project, {"gatewright.yaml": content})
    status, out, err = cli("init")
    assert (status, out) == (1, "")
    assert "already exists" in err
    assert snapshot(project) == {"gatewright.yaml": content}


@pytest.mark.parametrize("settings", ["version: 1\nlint:\n  hosts: [codex]\n", "version: 1\n# project:\n"])
def test_a_file_with_no_project_gets_a_draft_to_paste(cli, project, settings):
    write(project, {"gatewright.yaml": settings, "AGENTS.md": ""})
    status, out, _ = cli("init")
    assert status == 1
    assert (project / "gatewright.yaml").read_text() == settings
    assert "version" not in out
    write(project, {"gatewright.yaml": settings + out})
    assert valid_profile(project) == {"rules": ["AGENTS.md"]}


def test_a_broken_link_is_not_written_through(cli, project):
    (project / "gatewright.yaml").symlink_to("missing.yaml")
    assert cli("init").status == 1
    assert os.readlink(project / "gatewright.yaml") == "missing.yaml"
    assert not (project / "missing.yaml").exists()


def test_a_missing_folder_is_wrong_usage(cli, project):
    assert cli("init", "missing").status == 2
    assert snapshot(project) == {}


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("agent-runtime", {"design", "trust", "invariants"}),
        ("secrets-service", {"threat-model", "specs", "principles", "checks"}),
        ("monorepo", {"rules", "plans"}),
    ],
)
def test_the_examples_are_valid(name, keys):
    assert keys <= valid_profile(REPOSITORY / "examples" / "profiles" / name).keys()
