"""Checks and components of a Rust crate or workspace."""

from pathlib import PurePosixPath

from gatewright.profile.draft import ROOT, Draft
from gatewright.profile.project_files import ProjectFiles


def survey_rust(repository: ProjectFiles, folder: PurePosixPath, draft: Draft) -> None:
    cargo = repository.manifest(folder / "Cargo.toml")
    is_workspace = cargo.has_table("workspace")
    if not is_workspace and not cargo.has_table("package"):
        return
    if folder != ROOT:
        draft.components.add(folder)
    elif ROOT / "src" in repository.code_folders(ROOT):
        draft.components.add(ROOT / "src")
    if not is_workspace and _workspace_covers(repository, folder):
        return

    format_options = ""
    build_options = ""
    if is_workspace:
        format_options += " --all"
        build_options += " --workspace"
    if repository.has_file(folder / "Cargo.lock"):
        # Without --locked, cargo brings the lock file up to date.
        build_options += " --locked"
    draft.add_check(folder, f"cargo fmt{format_options} --check", cargo.path)
    draft.add_check(folder, f"cargo clippy{build_options} --all-targets", cargo.path)
    draft.add_check(folder, f"cargo test{build_options}", cargo.path)


def _workspace_covers(repository: ProjectFiles, crate: PurePosixPath) -> bool:
    """Whether the checks of a workspace above this crate take it in."""
    for parent in crate.parents:
        cargo = repository.manifest(parent / "Cargo.toml")
        if cargo.has_table("workspace"):
            # Cargo refuses a crate below a workspace unless it is a member or excluded, so the exclusions decide.
            excluded = cargo.strings("workspace", "exclude")
            return not any(crate.is_relative_to(parent / path) for path in excluded)
    return False
