"""A Markdown file that the model will read: a linted file itself, or one that it links to."""

import os
from functools import cached_property

from gatewright.lint.kinds import PROMPTS
from gatewright.lint.paths import Located, files_below, locate
from gatewright.lint.unit import Unit
from gatewright.report.examples import SKILL, skill_saying
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.header import written_header
from gatewright.text.markdown import Markdown
from gatewright.text.patterns import lazy_pattern
from gatewright.text.similar import near_miss
from gatewright.text.source import Edit, Source

EXAMPLE_GUIDE = {SKILL.replace("SKILL.md", "references/guide.md"): "# Guide\n\n## Date order\n\nNewest first.\n"}

WRONG_CASE = Rule(
    "path-wrong-case",
    "error",
    "A path differs from the file's name in letter case. That works on macOS and Windows, and fails on Linux.",
    bad=skill_saying("See [the guide](references/Guide.md).") | EXAMPLE_GUIDE,
    good=skill_saying("See [the Guide](references/guide.md).") | EXAMPLE_GUIDE,
)

_PATH_VARIABLE = lazy_pattern(r"(?:\$\{CLAUDE_(SKILL_DIR|PLUGIN_ROOT)\}|\{(baseDir)\})/")
_TEMPLATE_OR_EXAMPLE_PATH = lazy_pattern(
    r"(?i)/(?:adrs?|archived?|assets|examples?|fixtures|samples?|templates?|vendor)/"
    r"|changelog\.md$|/legacy[-_][^/]*$"
    r"|(?:template|examples?\b[\w-]*)\.md$"
)
_SUFFIXES_OF_A_TEMPLATE = (".example", ".in", ".j2", ".sample", ".template", ".tmpl", ".tpl")
# "# Design: [title]", "# {{name}}", "# Plan template"
_TITLE_OF_A_FORM = lazy_pattern(r"\s*# .*(?:\[[^\]\n]+\](?![(\[])|\{[^}\n]+\}|\b[Tt]emplate(?:\n|:))")
# A pack keeps these for people, and what they name is history, a plan or the reader's.
_FOR_PEOPLE = lazy_pattern(r"(?i)(?:readme|roadmap|changelog|contributing|history|todo)(?:[._-][\w.-]+)?\.md")
_MANUAL_FOLDER = lazy_pattern(r"[/\\]docs$")
_NAME_OF_A_LESSON = lazy_pattern(r"skills?-(?:authoring|builder|creator|development)|writing-skills")
# "Creates, edits and tests agent skills"
_ABOUT_WRITING_SKILLS = lazy_pattern(
    r"(?i)\b(?:creat|writ|build|author|develop|improv|evaluat|review)\w*,?(?: [\w,/-]+){0,6} skills?\b"
)


class Page:
    def __init__(self, unit: Unit, chain: tuple[str, ...], markdown: Markdown) -> None:
        self.unit = unit
        self.chain = chain
        """The files that lead here, from the main one to this."""
        self.path = chain[-1]
        self.hops = len(chain) - 1
        self.is_main = self.hops == 0
        self.folder = unit.folder if self.is_main else os.path.dirname(self.path)
        self.markdown = markdown
        self.source = markdown.source
        self.layout = unit.workspace.layout
        self.leads_to: list[str] = []
        """The Markdown files that this one refers to, filled in by the rules."""

    @cached_property
    def is_template_or_example(self) -> bool:
        """Whether this is a template, an example or a record, whose paths are for some other place or time."""
        unit = self.unit
        if unit.kind == "instruction file" and unit.pack.project and unit.folder.startswith(unit.pack.root + os.sep):
            return True  # it is kept inside a host's folder, to be installed somewhere else
        if unit.kind not in PROMPTS:
            top = unit.folders_above[-1]
        elif self.is_main:
            if unit.kind != "skill":
                return "templates" in unit.place.placement.parts
            return unit.place.inside_skill and bool(
                _TEMPLATE_OR_EXAMPLE_PATH.search("/".join(unit.place.placement.parts))
            )
        elif _TITLE_OF_A_FORM.match(self.source.text, self.markdown.body):
            return True
        else:
            top = unit.folder
        return bool(_TEMPLATE_OR_EXAMPLE_PATH.search(self.path.removeprefix(top)))

    @property
    def is_in_skill(self) -> bool:
        """Whether this is a skill's main file or one that it bundles, so that its paths start from the skill."""
        return self.unit.kind == "skill" and self.path.startswith(self.unit.folder + os.sep)

    @property
    def teaches_skills(self) -> bool:
        """Whether the skill is about writing skills, so that the files it names are the reader's and not its own."""
        if _NAME_OF_A_LESSON.fullmatch(os.path.basename(self.unit.folder)):
            return True  # its description may be in any language
        mentions = max(self.unit.source.text.count("SKILL.md"), self.source.text.count("SKILL.md"))
        if mentions < 3:
            return False
        return bool(_ABOUT_WRITING_SKILLS.search(self.unit.claude.description))

    @cached_property
    def folders_in_skill(self) -> list[str]:
        """The skill's folder, this page's, and those between, from which a part of a large skill starts its paths."""
        folders = [self.unit.folder]
        folder = self.folder
        while folder.startswith(self.unit.folder + os.sep):
            folders.append(folder)
            folder = os.path.dirname(folder)
        return folders

    def is_outside_clone(self, relative: str) -> bool:
        """Whether a path is outside the repository, ignored by it or made from a template, so that a clone lacks it."""
        if not self.unit.repository:
            return False
        path = os.path.join(self.folder, relative)
        if any(self.unit.files.exists(path + suffix) for suffix in _SUFFIXES_OF_A_TEMPLATE):
            return True
        return self.leaves_repository(relative) or self.unit.files.is_absent_by_design(path)

    def leaves_repository(self, relative: str) -> bool:
        repository = self.unit.repository
        path = os.path.normpath(os.path.join(self.folder, relative))
        return repository is not None and not path.startswith(repository + os.sep)

    def project_files(self, name: str) -> list[str]:
        """The full path of each file of this name in the repository or the project."""
        return self.unit.workspace.files_by_name(self.unit.folders_above[-1]).get(name, [])

    def is_somewhere_in_project(self, relative: str) -> bool:
        """Whether the path leads to a file from some folder of a project, as it may after a `cd`."""
        if self.unit.kind in PROMPTS and not self.unit.pack.project:
            return False
        ending = os.sep + os.path.normpath(relative)
        paths = self.project_files(os.path.basename(relative))
        # Git still lists a file whose deletion is not staged.
        return any(path.endswith(ending) and self.unit.files.exists(path) for path in paths)

    def is_ignored_by_skill(self, relative: str) -> bool:
        """Whether the skill's own .gitignore leaves this file out."""
        unit = self.unit
        path = os.path.normpath(os.path.join(unit.folder, relative))
        # Asking git is slow, so first see whether there is a .gitignore at all.
        folders = (unit.folder, os.path.dirname(path))
        if not any(".gitignore" in self.layout.listing(folder) for folder in folders):
            return False
        return bool(unit.repository) and unit.files.is_absent_by_design(path)

    def split_path_variable(self, target: str) -> tuple[str | None, str]:
        """The folder that a leading path variable stands for, if any, and the rest of the path."""
        variable = _PATH_VARIABLE.match(target)
        if not variable:
            return None, target

        rest = target[variable.end() :]
        if variable[1] == "PLUGIN_ROOT":
            if self.unit.pack.plugin:
                return self.unit.pack.root, rest
        elif self.unit.kind == "skill":
            return self.unit.folder, rest
        return None, target

    def find(self, relative: str, folders: list[str]) -> Located | None:
        """Look for a file from each of these folders. A match in the exact letter case wins over an earlier one."""
        inexact = None
        for folder in dict.fromkeys(folders):
            located = locate(self.layout, folder, relative)
            if located and located.spelling == relative:
                return located
            if inexact is None:
                inexact = located
        return inexact

    def follow(self, path: str) -> None:
        """Have a linked file checked too, if it is Markdown that this pack keeps for the model.

        A file that is linted in its own right is left out, and so is another skill's, whose paths start from there.
        """
        if not path.endswith(".md") or path in self.leads_to:
            return
        if self.unit.kind not in PROMPTS or not path.startswith(self.unit.pack.root + os.sep):
            return
        folder, name = os.path.split(path)
        owner = self.layout.pack_folder(folder).skill
        if self.unit.kind == "skill" and owner and not path.startswith(self.unit.folder + os.sep):
            return
        is_bundled = bool(owner) and owner not in (folder, self.unit.pack.root, self.unit.repository)
        if not is_bundled and (_FOR_PEOPLE.fullmatch(name) or (not self.is_main and _MANUAL_FOLDER.search(folder))):
            return
        if not self.layout.place(path):
            self.leads_to.append(path)

    def wrong_case(self, offset: int, written: str, spelt: str) -> Finding:
        """The finding for a path that is `written` in the text and `spelt` otherwise on disk."""
        edits = []
        start = self.source.text.find(written, offset, offset + len(written) + 30)
        if start >= 0:
            edits.append(Edit(start, start + len(written), spelt))
        message = f"The file is `{spelt}`, so on Linux the agent will not find `{written}`."
        return WRONG_CASE.at(self.source, offset, message, f"Write `{spelt}`.", edits=edits)

    def suggestion(self, relative: str) -> str:
        """A sentence that names the bundled file that was probably meant, or ""."""
        if self.unit.kind != "skill":
            return ""
        meant = _closest_file(relative, list(files_below(self.layout, self.unit.folder)))
        if not meant:
            return ""
        return f"Did you mean `{meant}`?"


def _closest_file(relative: str, files: list[str]) -> str | None:
    """A file of the same name in another folder, or else one whose path is a typo away."""
    name = os.path.basename(relative)
    if name not in ("SKILL.md", "README.md"):
        for file in files:
            if file == name or file.endswith(f"/{name}"):
                return file
    return near_miss(relative, files)


def linked_markdown(source: Source) -> Markdown:
    """Parse a linked file. No host parses its header, so that ends where its author ended it."""
    header = written_header(source.text)
    if header:
        return Markdown(source, header.body)
    return Markdown(source, 0)
