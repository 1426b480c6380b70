"""`gatewright init`: draft a project profile."""

import argparse
from pathlib import Path

from gatewright.cli import console
from gatewright.errors import RefusedError, UsageError
from gatewright.profile import survey
from gatewright.profile.config_file import CONFIG_NAME, create, lacks_project
from gatewright.profile.project_files import ProjectFiles
from gatewright.profile.render import render_project
from gatewright.text.terminal import counted, one_line


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="DIR", nargs="?", type=Path, default=Path(), help="the repository (default: this folder)"
    )


def run(args: argparse.Namespace) -> int:
    if not args.folder.is_dir():
        raise UsageError(f"{args.folder} is not a folder")
    repository = ProjectFiles(args.folder)
    draft = survey(repository)
    for problem in repository.problems:
        console.remark(f"gatewright: skipped {one_line(problem)}")

    project = render_project(draft)
    path = args.folder / CONFIG_NAME
    if not create(path, project):
        refusal = f"{path} already exists and was left as it is."
        if lacks_project(path):
            print(project, end="", flush=True)
            raise RefusedError(f"{refusal} It has no `project:`; paste in the draft above.")
        raise RefusedError(f"{refusal} Edit it, or type /project-profile in your coding agent.")

    checks = counted(len(draft.sources_by_check), "check")
    components = counted(len(draft.components), "component")
    console.say(f"Wrote {one_line(str(path))} with {checks} and {components}. Nothing was run.")
    console.say("Read it and commit it. To have your coding agent try the checks, type /project-profile there.")
    return 0
