import os
import pwd
import shutil
import subprocess
import sys
import tempfile
import time
import venv

import pytest

from gatewright.documents.proving.scratch import scratch_copy
from gatewright.errors import UsageError
from gatewright.running import run_command
from support.files import commit, snapshot, write


@pytest.fixture(autouse=True)
def temporary(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return folder


def test_files_are_removed_and_made_and_all_is_put_back(project, tmp_path_factory):
    outside = write(tmp_path_factory.mktemp("outside"), {"kept": "kept"})
    write(project, {"old": "old", "same": "same", "file": "file", "folder/inner": "inner"})
    (project / "link").symlink_to(outside)
    (project / "other").symlink_to(outside)
    commit(project)
    with scratch_copy(project, None) as scratch:
        scratch.reset()
        root = scratch.root
        before = snapshot(root)
        written = {"same": b"1", "new/deep/file": b"2", "link/kept": b"3", "file/inner": b"4", "folder": b"5"}
        files = written | {"old": None, "absent/file": None, "other/kept": None}
        with scratch.copy.changed({root / name: data for name, data in files.items()}):
            scratch.reset()
            assert {name: (root / name).read_bytes() for name in written} == written
            assert not (root / "old").exists()
        assert snapshot(root) == before
        assert (root / "link").is_symlink() and not (root / "new").exists()
        with pytest.raises(ValueError, match="not in the copy"), scratch.copy.changed({root / "../x": b""}):
            pass
    assert os.listdir(outside) == ["kept"] and (outside / "kept").read_text() == "kept"


def run(scratch, command):
    outcome = run_command(scratch.copy.remap(command), scratch.root, 120, scratch.environment)
    assert outcome.status == 0, outcome.output
    return outcome.output.strip()


def run_once(project, command):
    """The output of a command in a copy, after which nothing of the person's may have changed."""
    before = snapshot(project.parent)
    said = []
    with scratch_copy(project, None, said.append) as scratch:
        scratch.reset()
        output = run(scratch, command)
    assert snapshot(project.parent) == before and not said
    return output


@pytest.mark.external
def test_make_sees_the_same_times_and_every_change(project):
    rules = "out: source node_modules\n\tcp source out\nnode_modules: package.json\n\tfalse\n"
    files = {"Makefile": rules, "source": "1", "out": "1", "package.json": "", "node_modules/a": ""}
    commit(write(project, files | {".gitignore": "out\nnode_modules\n"}))
    for name, seconds in {"package.json": -20, "node_modules": -10, "out": 3600}.items():
        os.utime(name, (time.time() + seconds,) * 2)
    with scratch_copy(project, None) as scratch:
        scratch.reset()
        run(scratch, "make -q out && rm -r node_modules && touch package.json")
        scratch.reset()
        run(scratch, "make -q out")
        with scratch.copy.changed({scratch.root / "source": b"2"}):
            assert run(scratch, "make -s out && cat out") == "2"
            built = (scratch.root / "out").stat().st_mtime_ns
        assert (scratch.root / "source").stat().st_mtime_ns > built
        assert run(scratch, "cat source out") == "11"


def test_no_write_reaches_a_large_file_a_package_or_a_neighbour(project, monkeypatch):
    names = "dev.db node_modules/a/index.js ../data.db ../lib/a ../joined/a absolute around linked/a shared"
    files = {"test.sh": names.replace("../joined/a", ""), "paths.py": 'ROOT.parent / "joined"', "one": "", "two": ""}
    write(
        project, files | {".gitignore": "dev.db\n.env\n", ".env": f"DB={project}/dev.db", "dev.db": bytes(60_000_000)}
    )
    write(project, {"node_modules/a/index.js": f"'{project}'"})
    write(project.parent, {"data.db": "", "lib/a": "", "joined/a": "", "far/a": "", "unnamed/a": ""})
    (project / "absolute").symlink_to(project / "one")
    (project.parent / "alias").symlink_to(project)
    (project / "around").symlink_to("../alias/two")
    (project / "linked").symlink_to(project.parent / "far")
    (project / "shared").symlink_to(write(project.parent, {"shared.db": ""}) / "shared.db")
    (project / "shared").chmod(0o777)
    monkeypatch.setenv("STORE", f"{project.parent}/alias/one")
    writes = f'. ./.env; for name in {names} "$DB" "$STORE"; do test -f "$name" && echo x >>"$name" || exit 1; done'
    output = run_once(project, f"{writes}; test ! -e ../unnamed && cat one two node_modules/a/index.js")
    assert output.split() == ["x", "x", "x", f"'{project}'x"]


@pytest.mark.parametrize("place", ["inside", "linked", "active"])
def test_a_virtualenv_is_the_copys_own(project, monkeypatch, place):
    folder = project / ".venv" if place == "inside" else project.parent / "env"
    venv.create(folder, symlinks=True)
    start = "source .venv/bin/activate && tool"
    if place == "linked":
        (project / ".venv").symlink_to(folder)
    if place == "active":
        monkeypatch.setenv("VIRTUAL_ENV", str(folder))
        monkeypatch.setenv("PATH", f"{folder}/bin:{os.environ['PATH']}")
        start = 'touch "$VIRTUAL_ENV/new" && tool'
    write(next(folder.glob("lib/*/site-packages")), {"calc.pth": f"{project}/src\n"})
    tool = "import calc, sys\nfor path in (sys.prefix + '/installed', calc.__file__): open(path, 'a').write('#')\n"
    write(folder, {"bin/tool": f"#!{folder}/bin/python -I\n{tool}print('ran')", "CACHEDIR.TAG": ""})
    (folder / "bin/tool").chmod(0o755)
    write(project, {"src/calc.py": ""})
    assert run_once(project, start) == "ran"
    monkeypatch.setattr(tempfile, "tempdir", tempfile.mkdtemp(prefix="long name " * 24))
    assert run_once(project, start) == "ran"


def test_packages_are_real_and_a_reset_copies_only_what_changed(project):
    write(project, {"node_modules/a/index.js": "a", "node_modules/b/index.js": "b", "packages/c/index.js": "c"})
    (project / "node_modules/c").symlink_to(project / "packages/c")
    with scratch_copy(project, None) as scratch:
        scratch.reset()
        untouched = (scratch.root / "node_modules/a/index.js").stat()
        run(scratch, f"rm -r node_modules/b && ln -s {project.parent} node_modules/b && chmod 0 packages")
        scratch.reset()
        assert (scratch.root / "node_modules/a/index.js").stat().st_ctime_ns == untouched.st_ctime_ns
        assert untouched.st_nlink == 1
        # Under another name, as in a container, nothing can be found by way of the original.
        moved = scratch.root.rename(scratch.root.with_name("mounted"))
        project.rename(project.with_name("hidden"))
        assert [(moved / f"node_modules/{name}/index.js").read_text() for name in "abc"] == list("abc")


def test_what_passes_the_limit_is_left_out_and_named(project, monkeypatch):
    files = {"tracked": bytes(2_000_000), "node_modules/a": bytes(700_000), "dev.db": bytes(600_000), "small.db": "1"}
    commit(write(project, files | {".gitignore": "*.db\nnode_modules\n"}))
    monkeypatch.setenv("GATEWRIGHT_COPY_LIMIT_MB", "1")
    said = []
    with scratch_copy(project, None, said.append) as scratch:
        scratch.reset()
        assert run(scratch, "ls").split() == ["node_modules", "small.db", "tracked"]
    [line] = said
    assert "dev.db is left out" in line and "GATEWRIGHT_COPY_LIMIT_MB" in line
    monkeypatch.setenv("GATEWRIGHT_COPY_LIMIT_MB", "lots")
    with pytest.raises(UsageError, match="whole number"), scratch_copy(project, None):
        pass


def test_the_person_is_told_what_changed_in_the_original(project):
    commit(write(project, {".gitignore": "*.db\n", "dev.db": "1", "gone": "", "same": ""}))
    said = []
    with scratch_copy(project, None, said.append) as scratch:
        scratch.reset()
        write(project, {"__pycache__/a.pyc": "", ".gatewright/run": "", ".git/state": "", ".pytest_cache/v": ""})
        assert scratch.changed_in_origin() == []
        write(project, {"dev.db": "22"})
        (project / "gone").unlink()
        assert scratch.changed_in_origin() == ["dev.db", "gone"]
        write(project, {f"busy/{number}": "" for number in range(50)})
    assert said[-4:-1] == ["  and 45 more in busy", "  dev.db", "  gone"]


@pytest.mark.external
def test_a_device_that_a_sandbox_mounts_is_left_out(project):
    if not shutil.which("unshare") or subprocess.run(["unshare", "-rm", "true"], check=False).returncode:
        pytest.skip("needs a mount namespace")
    commit(write(project, {".bashrc": "", "app": ""}))
    code = """\
import os, pathlib
from gatewright.documents.proving.scratch import scratch_copy
with scratch_copy(pathlib.Path.cwd(), None, print) as scratch:
    scratch.reset()
    print(*sorted(os.listdir(scratch.root)))
"""
    script = 'mount --bind /dev/null .bashrc && "$0" -c "$1"'
    assert subprocess.check_output(["unshare", "-rm", "sh", "-c", script, sys.executable, code]) == b".git app\n"


@pytest.mark.external
def test_cargo_keeps_built_dependencies_and_builds_the_project_anew(project, monkeypatch, tmp_path):
    if not shutil.which("cargo"):
        pytest.skip("needs cargo")
    monkeypatch.setenv("RUSTUP_HOME", os.environ.get("RUSTUP_HOME", f"{pwd.getpwuid(os.getuid()).pw_dir}/.rustup"))
    manifest = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\n'
    library = write(tmp_path / "nine", {"Cargo.toml": manifest.format("nine"), "src/lib.rs": "pub const N: u8 = 9;"})
    commit(library)
    main = 'fn main() { println!("{} {}", nine::N, env!("CARGO_MANIFEST_DIR")) }'
    files = {"Cargo.toml": manifest.format("app") + f'nine.git = "file://{library}"\n', "src/main.rs": main}
    commit(write(project, files | {".gitignore": "target\n"}))
    subprocess.run(["cargo", "build"], check=True, capture_output=True)
    before = snapshot(project)
    with scratch_copy(project, None) as scratch:
        scratch.reset()
        output = run(scratch, "cargo run")
        assert "Compiling nine" not in output and output.endswith(f"9 {scratch.root}")
        with scratch.copy.changed({scratch.root / "src/main.rs": b'fn main() { println!("broken") }'}):
            assert run(scratch, "cargo build -q && target/debug/app") == "broken"
        assert run(scratch, "cargo run -q") == f"9 {scratch.root}"
    assert snapshot(project) == before
