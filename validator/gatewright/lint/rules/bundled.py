"""Files that a skill says it bundles: named in backticks, run in a fence, or behind a path variable."""

import os
import re
from collections.abc import Iterator
from functools import lru_cache

from gatewright.lint.asides import titles_above
from gatewright.lint.claims import is_claimed, labels_a_fence
from gatewright.lint.moved import moved_file, path_from
from gatewright.lint.page import EXAMPLE_GUIDE, Page
from gatewright.lint.paths import files_below
from gatewright.lint.sniffing import is_manual, is_named_like_a_document
from gatewright.report.examples import skill_saying
from gatewright.report.finding import Finding
from gatewright.report.rules import Rule
from gatewright.text.patterns import lazy_pattern
from gatewright.text.similar import squashed
from gatewright.text.source import Edit
from gatewright.text.stand_ins import is_generic, is_stand_in

MISSING_FILE = Rule(
    "missing-file",
    "error",
    "A bundled file that the skill names or runs is not there. Examples, files that the agent is told to write, and "
    "files of the user's project or of another skill are left alone. Where the folder could be the "
    "project's, or another skill has the file, it is a warning. In the prose of a long bundled page, or among a "
    "project's own commands, it is minor unless a like file is bundled.",
    bad=skill_saying("Read `references/order.md` first.") | EXAMPLE_GUIDE,
    good=skill_saying("Read `references/guide.md` and `src/log.py`.\n\nWrite notes to `references/notes.md`.")
    | EXAMPLE_GUIDE,
)

BUNDLE_FOLDERS = ("references", "reference", "scripts", "assets", "templates", "resources", "examples")
# The slash after one of those folders: one pass for a slash is quicker than one for each name. The number of the
# empty group that matched says which folder it is.
_AFTER_BUNDLE_FOLDER = "|".join(f"(?<={name}/)()" for name in BUNDLE_FOLDERS)
_BUNDLE_SLASH = lazy_pattern(f"/(?<=[es]/)(?:{_AFTER_BUNDLE_FOLDER})")

# A path that ends in an extension, and does not go on as a glob or a placeholder.
FILE_PATH = r"[\w./@+-]*\.[A-Za-z]\w{0,9}(?![\w/*{<-]|\.\w)"
_FILE_NAME = lazy_pattern(FILE_PATH)
_LONGEST_PATH = 200
_BEFORE_A_PATH = ("`", " ", "\n", "\t", '"', "'", "(")
_PATH_AFTER_VARIABLE = lazy_pattern(
    r"(?:\$\{CLAUDE_(?:SKILL_DIR|PLUGIN_ROOT)\}|\{(?<!\$\{)baseDir\})"
    r"/[\w./@+-]*\w"
    r"(?![\w./-]*[*{<$\[])"  # not a glob or a placeholder
)
_END_OF_MARKDOWN_NAME = lazy_pattern(r"\.md`")
# `forms.md`, `./forms.md` or `../other/forms.md`.
_NEARBY_MARKDOWN = lazy_pattern(r"(?:\./|\.\./[\w-]+/(?:[\w-]+/)?)?\w[\w.-]*")

# These match the text before a path, or after it, on its line. That is Markdown and not a whole command, so
# `split_commands` cannot read it.
_COMMAND_BEFORE = lazy_pattern(
    r"(?:^|[`|;&(]|\$ )\s*"  # where a command begins
    r"(?:\w+=\S+ +)*"  # its variables
    r"(?:(?:python[\d.]*|bash|sh|zsh|node|ruby|perl|Rscript|pwsh|source|tsx|bun|cat"
    r"|uv run(?: --with \S+)*(?: python)?|npx tsx|deno run)"
    r"""(?: +-[\w-]+)* +["']?)?$"""  # the runner's options
)
_INTERPRETER_BEFORE = lazy_pattern(r"(?:python3?|bash|node) +$")
_INTRODUCTION_BEFORE = lazy_pattern(r"(?i)\b(?:see|read|load|run|use|bundled|reference|template(?: in| at)?)\W{1,6}`$")
_FIRST_ON_LINE = lazy_pattern(r"\W*`")
_TITLE_OF_BUNDLE = lazy_pattern(
    r"(?i)\b(?:bundled|included|resources?|references|reference files|scripts|assets|templates|examples)\b"
)
_CALLED_ITS_OWN = lazy_pattern(r"(?i)\bbundled\b|\bthis skill\b")
_READ_BEFORE = lazy_pattern(r"(?i)\b(?:read|see|follow|load)\W+$")
_ORDER_BEFORE = lazy_pattern(r"(?i)\b(?:see|read|load|run|use|copy|bundled)\b[^.]{0,30}$")
_BUNDLED_BEFORE = lazy_pattern(r"(?i)bundled\W+$")
_BUNDLED_AFTER = lazy_pattern(r"\S+ in this (?:skill|folder|directory)")
_OWNER_AFTER = lazy_pattern(r"`? \(?(?:in|from|of) (?:the )?[`*]*(?P<skill>\w+-[\w-]+)(?:[`*]* skill\b|`)")
_LINK_TEXT_AFTER = lazy_pattern(r"[^`]*`\]\(")

# `./anything`, or a script with options or nothing after it.
_EXECUTABLE = lazy_pattern(r"\./|scripts/\S*\.(?:sh|py)(?:\s+-|[ \t]*$)", re.MULTILINE)
_CHANGES_FOLDER = lazy_pattern(r"\b(?:cd|git clone) ")
_CLONES_A_REPOSITORY = lazy_pattern(
    r"(?:git|gh repo) clone \S|\bclone of\b|(?i:\bclone\b[^.\n]{0,40}(?:https?://|\brepo))"
)
# `cd ~/shop`, `$PROJECT_ROOT`, "from the repo root"
# Each begins with plain text, which is found many times quicker than a choice between them.
_WORKS_ELSEWHERE = (
    lazy_pattern(r'cd (?<!\wcd )"?[~/$](?!\S*(?i:skill|plugin))'),
    lazy_pattern(r"\$\{?(?:PROJECT|REPO)_ROOT"),
    lazy_pattern(r"repo(?:sitory)? root\b"),
    lazy_pattern(r"project root\b"),
    lazy_pattern(r"~/(?:projects?|repos?|src|code|work)\b"),
)
_WORKS_ON_A_PROJECT = lazy_pattern(
    r"(?m)^\s*(?:docker (?:build|compose)|docker-compose|kubectl|helm|(?:python3? -m )?pytest|npm (?:run|test))\b"
)
_BUILD_OUTPUT = lazy_pattern(r"(?:^|/)(?:dist|node_modules|\.venv|target/(?:debug|release))(?:/|$)")
_WRITTEN_BY_HAND = (".md", ".py", ".sh")
_PIP_INSTALL = lazy_pattern(r"pip3? install (.*)")
_SHELL_LANGUAGES = ("", "bash", "sh", "shell", "zsh", "console", "powershell", "terminal")


def check(page: Page) -> Iterator[Finding]:
    if page.source.has(b"${CLAUDE_") or page.source.has(b"{baseDir}"):
        yield from _check_paths_after_variables(page)
    if page.is_in_skill and not page.is_template_or_example:
        yield from _check_paths_in_folders(page)
        yield from _check_markdown_names(page)


def _check_paths_after_variables(page: Page) -> Iterator[Finding]:
    """Check paths such as `${CLAUDE_SKILL_DIR}/forms.md`."""
    text = page.source.text
    for match in _PATH_AFTER_VARIABLE.finditer(text):
        offset = match.start()
        root, relative = page.split_path_variable(match[0])
        is_link = text.endswith("](", 0, offset)
        if not root or is_link or is_stand_in(relative) or _BUILD_OUTPUT.search(relative):
            continue
        found = page.find(relative, [root])
        if found:
            path, spelt = found
            page.follow(path)
            if spelt != relative:
                yield page.wrong_case(offset, relative, spelt)
        elif _should_be_there(page, match, root, relative):
            yield _missing_file(page, offset, relative, doubtful=_may_be_sample_output(page, offset))


def _should_be_there(page: Page, match: re.Match[str], root: str, relative: str) -> bool:
    """Whether a path after a variable names a file that the pack should have."""
    offset = match.start()
    if is_generic(os.path.basename(relative)):
        return False
    if "PLUGIN_ROOT" in match[0] and (_teaches_plugins(page) or _is_in_sample_of_settings(page, offset)):
        return False
    if page.source.text.startswith("/", match.end()) or not ("/" in relative or "." in relative):
        return False  # a folder may be made when it is first needed, and git keeps no empty one
    if "baseDir" in match[0] and not _looks_bundled(page, relative):
        return False  # no host defines this variable, and authors also use it for the user's project
    return is_claimed(page.markdown, offset, relative) and not _comes_later(page, os.path.join(root, relative))


def _comes_later(page: Page, path: str) -> bool:
    """Whether a missing file is in a submodule, or is a program or data that git ignores because it is made."""
    files = page.unit.files
    # Asking git is slow, and what people write by hand is seldom made.
    may_be_made = bool(page.unit.repository) and not path.endswith(_WRITTEN_BY_HAND)
    return files.is_beyond_the_clone(path) or (may_be_made and files.is_absent_by_design(path))


def _may_be_sample_output(page: Page, offset: int) -> bool:
    fence = page.markdown.fence_at(offset)
    return fence is not None and fence.language in ("", "text", "yaml") and not _is_run(page, offset)


def _looks_bundled(page: Page, relative: str) -> bool:
    top = relative.partition("/")[0]
    return top in BUNDLE_FOLDERS or top.endswith(".md") or top in page.layout.listing(page.unit.folder)


def _teaches_plugins(page: Page) -> bool:
    """A skill about writing plugins names the variable by itself, and is full of paths in the reader's plugin."""
    texts = (page.source.text, page.unit.source.text)
    return any("`${CLAUDE_PLUGIN_ROOT}`" in text or "${CLAUDE_PLUGIN_ROOT} " in text for text in texts)


def _is_in_sample_of_settings(page: Page, offset: int) -> bool:
    """A hook or a server in a block of JSON shows the reader what to write in a plugin of their own."""
    fence = page.markdown.fence_at(offset)
    return fence is not None and fence.language in ("json", "jsonc", "yaml", "yml")


def _check_paths_in_folders(page: Page) -> Iterator[Finding]:
    """Check paths such as `references/forms.md`, which begin with a usual folder or one of the skill's own."""
    text = page.source.text
    listing = page.layout.listing(page.unit.folder)
    own_folders = [name for name, entry in listing.items() if entry.is_dir(follow_symlinks=False)]
    for slash, folder in _slashes_after_folders(page, own_folders):
        start = slash - len(folder)
        if text.endswith("./", 0, start):
            start -= len("./")
        if text[start - 1 : start] not in _BEFORE_A_PATH:
            continue
        name = _FILE_NAME.match(text, slash + 1, slash + 1 + _LONGEST_PATH)
        if not name:
            continue

        relative = text[start : name.end()]
        found = page.find(relative, page.folders_in_skill)
        if not found:
            yield from _check_absent_path(page, start, relative, folder, has_folder=folder in own_folders)
            continue
        path, spelt = found
        page.follow(path)
        if spelt != relative and (_is_in_backticks(page, start, relative) or _is_run(page, start)):
            yield page.wrong_case(start, relative, spelt)


def _slashes_after_folders(page: Page, own_folders: list[str]) -> list[tuple[int, str]]:
    """The offset of each slash that follows a folder's name, with that name, in order."""
    text = page.source.text
    slashes = []
    folders = {"references", *own_folders}
    if page.is_main:
        for match in _BUNDLE_SLASH.finditer(text, page.markdown.body):
            assert match.lastindex
            slashes.append((match.start(), BUNDLE_FOLDERS[match.lastindex - 1]))
        folders.difference_update(BUNDLE_FOLDERS)

    for folder in folders:
        start = text.find(f"{folder}/", page.markdown.body)
        while start >= 0:
            slash = start + len(folder)
            slashes.append((slash, folder))
            start = text.find(f"{folder}/", slash)
    return sorted(slashes)


def _check_absent_path(page: Page, offset: int, relative: str, folder: str, *, has_folder: bool) -> Iterator[Finding]:
    """Report a path that leads nowhere, if the text means a bundled file by it."""
    # Any project may have scripts/ or examples/; only skills have references/.
    is_bundle_folder = folder == "references" or (has_folder and folder in BUNDLE_FOLDERS)
    before, after = page.source.line_around(offset)
    if not (has_folder or is_bundle_folder or (page.is_main and _is_introduced(page, offset, before, folder))):
        return
    if not _is_named_or_run(page, offset, relative, folder) or _exists_elsewhere(page, offset, relative):
        return
    if not is_bundle_folder and _is_the_projects(page, offset, relative, has_folder=has_folder):
        return
    if page.teaches_skills or page.is_ignored_by_skill(relative) or not is_claimed(page.markdown, offset, relative):
        return
    if _is_copied_into_the_project(page, relative) or _comes_later(page, os.path.join(page.unit.folder, relative)):
        return
    namesakes = _namesakes_outside_skill(page, relative)
    if any(_is_in_skill_named_nearby(page, offset, path, relative) for path in namesakes):
        return
    if folder == "scripts" and not has_folder and any(not _skill_that_bundles(page, path) for path in namesakes):
        return  # the repository keeps it for a project, or for a tool of its own
    may_be_anothers = folder != "references" and _may_be_another_projects(page, relative)
    if may_be_anothers and not has_folder:
        return

    # A command fails wherever else its script may be, but a reader who is told of a file can find it in another skill.
    is_command = bool(page.markdown.fence_at(offset))
    is_its_own = is_command or _CALLED_ITS_OWN.search(before + after) or page.suggestion(relative)
    may_be_namesake = bool(namesakes) and not is_its_own
    # A linked page may be a copy of another project's manual, or notes on past work, so there a doubt is enough.
    has_doubt = may_be_anothers or may_be_namesake or not is_bundle_folder
    if has_doubt and not page.is_main and not page.suggestion(relative):
        return
    is_presented = folder == "references" or is_its_own or _is_introduced(page, offset, before, folder)
    is_script_in_a_guide = folder == "scripts" and not page.is_main
    yield _missing_file(page, offset, relative, doubtful=has_doubt or is_script_in_a_guide or not is_presented)


def _is_copied_into_the_project(page: Page, relative: str) -> bool:
    """Whether the skill keeps this path in a tree that it copies, as `assets/app/scripts/check.sh`."""
    pattern = rf"(?:assets|templates?)/.+/{re.escape(relative.removeprefix('./'))}"
    return any(re.fullmatch(pattern, file) for file in files_below(page.layout, page.unit.folder))


def _may_be_an_illustration(page: Page, offset: int, relative: str) -> bool:
    """Whether nothing like this file is bundled, and it stands where other people's files are often named."""
    if page.suggestion(relative):
        return False
    if not page.is_main and is_manual(page.source.text) and not page.markdown.fence_at(offset):
        return True
    return _is_among_a_projects_commands(page, offset)


def _is_among_a_projects_commands(page: Page, offset: int) -> bool:
    """Whether this is in a block that also builds, tests or deploys a project, and so runs that project's scripts."""
    fence = page.markdown.fence_at(offset)
    if not fence or page.source.text.startswith(("${", "{"), offset):  # a variable says whose file it is
        return False
    return bool(_WORKS_ON_A_PROJECT.search(fence.content))


def _is_named_or_run(page: Page, offset: int, relative: str, folder: str) -> bool:
    """Whether a real file's path is a code span of its own, or the script of a command."""
    if is_stand_in(relative) or is_generic(os.path.basename(relative)) or _BUILD_OUTPUT.search(relative):
        return False
    before, after = page.source.line_around(offset)
    if _is_in_backticks(page, offset, relative) and _is_code_span(page, offset, after):
        return folder == "references" or not _is_passing_mention(page, before, relative)
    return _is_run(page, offset)


def _namesakes_outside_skill(page: Page, relative: str) -> list[str]:
    """The files that have this path from some other folder of the repository."""
    ending = os.sep + os.path.normpath(relative)
    paths = page.project_files(os.path.basename(relative))
    return [path for path in paths if path.endswith(ending) and not path.startswith(page.unit.folder + os.sep)]


def _skill_that_bundles(page: Page, path: str) -> str:
    return page.layout.pack_folder(os.path.dirname(path)).skill


def _is_in_skill_named_nearby(page: Page, offset: int, path: str, relative: str) -> bool:
    """Whether the text names the skill that has this file: in full, or by a word that sets it apart from this one."""
    owner = os.path.basename(_skill_that_bundles(page, path))
    if owner in ("", os.path.basename(page.unit.folder)):
        return False
    if f"`{owner}`" in page.source.text[max(0, offset - 200) : offset + 200]:
        return True
    if f"{owner}/{relative}" in page.source.text:
        return True  # the full path is given once, and this is short for it
    if any(owner in title for title in titles_above(page.source.text, offset)):
        return True
    if page.markdown.fence_at(offset):
        return False  # the other words of a command say nothing of whose file it runs
    line = "".join(page.source.line_around(offset, 80)).replace(relative, "")
    telling_words = _words(owner) - _words(os.path.basename(page.unit.folder)) - _words(relative)
    return not telling_words.isdisjoint(_words(line))


def _words(text: str) -> set[str]:
    return set(re.findall(r"[a-z]{3,}", text.lower())) - {"and", "for", "the", "with", "skill"}


def _may_be_another_projects(page: Page, relative: str) -> bool:
    """Whether the page has the agent work in some other folder, and nothing like this file is bundled."""
    return _works_elsewhere(page.source.text) and not page.suggestion(relative)


@lru_cache(maxsize=1)
def _works_elsewhere(text: str) -> bool:
    return any(sign.search(text) for sign in _WORKS_ELSEWHERE)


def _is_passing_mention(page: Page, before: str, relative: str) -> bool:
    """Whether a linked page only speaks of a file. Such pages describe other projects, which have `scripts/` too."""
    if page.is_main or relative.endswith(".md") or _ORDER_BEFORE.search(before):
        return False
    return not page.suggestion(relative)


def _is_the_projects(page: Page, offset: int, relative: str, *, has_folder: bool) -> bool:
    """Whether a path that could be the skill's or the project's shows itself to be the project's."""
    if labels_a_fence(page.markdown, offset):
        return True
    if has_folder:
        return relative.startswith(("tests/", "test/", "src/")) and not page.suggestion(relative)
    # A skill keeps its files in one level of folders, where a framework has `resources/views/` or `assets/css/`.
    return relative.removeprefix("./").count("/") > 1 or page.is_somewhere_in_project(relative)


def _check_markdown_names(page: Page) -> Iterator[Finding]:
    """Check names such as `forms.md`. A bare name is often the project's, such as README.md."""
    for offset, relative in _markdown_names(page.source.text):
        found = page.find(relative, [page.folder, *page.folders_in_skill])
        if found and found.spelling == relative:
            page.follow(found.path)
            continue

        before, after = page.source.line_around(offset, 80)
        is_bundled = _BUNDLED_BEFORE.search(before) or _BUNDLED_AFTER.match(after)
        if not is_bundled and not _READ_BEFORE.search(before):
            continue
        if is_stand_in(relative) or not _is_code_span(page, offset, after):
            continue
        if found:
            yield page.wrong_case(offset, relative, found.spelling)
        elif relative == "README.md" or (relative.startswith("./") and is_named_like_a_document(relative)):
            continue  # any folder that is spoken of may have one, and the working directory may have a PLAN.md
        elif (is_bundled or relative.startswith(".")) and is_claimed(page.markdown, offset, relative):
            yield _missing_file(page, offset, relative, doubtful=not is_bundled and relative.startswith("./"))


def _markdown_names(text: str) -> Iterator[tuple[int, str]]:
    """Yield the offset and text of each nearby Markdown file's name that ends a code span."""
    for ending in _END_OF_MARKDOWN_NAME.finditer(text, 1):
        dot = ending.start()
        stem = text[max(0, dot - 100) : dot].rpartition("`")[2]
        name = f"{stem}.md"
        if _NEARBY_MARKDOWN.fullmatch(name):
            yield dot - len(stem), name


def _is_introduced(page: Page, offset: int, before: str, folder: str) -> bool:
    """Whether the words before a path present it as the skill's own, as "see" and "run" do."""
    if folder == "scripts":
        if _is_about_another_program(page, offset):
            return False
        if _INTERPRETER_BEFORE.search(before):
            return True
    if _FIRST_ON_LINE.fullmatch(before):
        # A list of files may as well describe the user's project, so its title must say whose they are.
        return any(_TITLE_OF_BUNDLE.search(title) for title in titles_above(page.source.text, offset))
    return bool(_INTRODUCTION_BEFORE.search(before))


def _is_about_another_program(page: Page, offset: int) -> bool:
    """Whether the skill has the agent clone a repository, or install the package that the skill is named after."""
    text = page.source.text
    # "lone" is a quick test for both "Clone" and "clone".
    if "lone" in text and _CLONES_A_REPOSITORY.search(text, 0, offset):
        return True
    skill_name = squashed(os.path.basename(page.unit.folder))
    for arguments in _PIP_INSTALL.findall(text):
        packages = re.findall(r"[\w-]{4,}", arguments)
        if any(skill_name.endswith(squashed(package)) for package in packages):
            return True
    return False


def _is_in_backticks(page: Page, offset: int, relative: str) -> bool:
    """Whether the path looks like the first word of a code span. This needs no parse."""
    before, after = page.source.line_around(offset)
    return before.endswith("`") and after.startswith(("`", " ", "#", ":"), len(relative))


def _is_code_span(page: Page, offset: int, after: str) -> bool:
    """Whether this is a code span, and not the text of a link, which the link rules judge."""
    return not _LINK_TEXT_AFTER.match(after) and page.markdown.context(offset) == "code"


def _is_run(page: Page, offset: int) -> bool:
    """Whether the path is run as a command, before anything has changed the working directory."""
    text = page.source.text
    before, _ = page.source.line_around(offset)
    command = _COMMAND_BEFORE.search(before)
    if not command:
        return False
    has_words_before = command[0].strip("`|;&($ \t")
    if not has_words_before and not _EXECUTABLE.match(text, offset):
        return False

    fence = page.markdown.fence_at(offset)
    if not fence:
        return page.markdown.context(offset) == "code"
    if before.lstrip().startswith("#"):
        return False
    return fence.language in _SHELL_LANGUAGES and not _CHANGES_FOLDER.search(text[fence.start : offset])


def _exists_elsewhere(page: Page, offset: int, relative: str) -> bool:
    """Whether the file is in the project, in a folder above the skill, or in another skill that is named close by."""
    unit = page.unit
    if page.find(relative, [unit.pack.root, *unit.folders_above]):
        return True
    nearby_text = page.source.text[max(0, offset - 200) : offset + 200].replace(relative, "")
    words = set(re.findall(r"[\w-]{3,}", nearby_text))
    skills_folders = [os.path.dirname(unit.folder)]
    skills_folders += [os.path.join(root, "skills") for root in unit.pack.marketplace.values() if root]
    named_skills = []
    for folder in skills_folders:
        named_skills += [os.path.join(folder, name) for name in words.intersection(page.layout.listing(folder))]
    if page.find(relative, named_skills):
        return True
    owner = _OWNER_AFTER.match(page.source.text, offset + len(relative))
    return owner is not None and owner["skill"] != os.path.basename(unit.folder)


def _missing_file(page: Page, offset: int, relative: str, *, doubtful: bool) -> Finding:
    unit = page.unit
    # A path that starts from the plugin's root is not helped by a file in some other folder above.
    is_from_plugin = page.source.text.startswith("${CLAUDE_PLUGIN_ROOT}", offset)
    found_above = None if is_from_plugin else page.find(relative, unit.folders_above[1:])
    if not found_above:
        message = f"`{relative}` is not among the bundled files, so the agent will not find it."
        if doubtful and not _starts_in_bundle(page, offset, relative):
            message = f"`{relative}` is not bundled, so the agent finds it only if the user's project has it."
        help = page.suggestion(relative) or "Add the file, or remove the mention."
        edits = []
        moved = None if doubtful else moved_file(page, relative)
        if moved:
            meant = path_from(_start_of_path(page, offset, relative), moved)
            help = f"Did you mean `{meant}`?"
            start = page.source.text.index(relative, offset)
            # Without `./`, a script in the same folder would be looked for on the PATH, and a document in the project.
            prefix = "./" if start == offset and (relative.startswith("./") or "/" not in meant) else ""
            edits.append(Edit(start, start + len(relative), prefix + meant))
        minor = not moved and _may_be_an_illustration(page, offset, relative)
        return MISSING_FILE.at(page.source, offset, message, help, doubtful=doubtful, minor=minor, edits=edits)

    path, _ = found_above
    message = f"The file is at `{path_from(unit.folder, path)}`, and `{relative}` starts from the skill's own folder."
    if unit.pack.plugin and path == os.path.join(unit.pack.root, relative):
        return MISSING_FILE.at(page.source, offset, message, f"Write `${{CLAUDE_PLUGIN_ROOT}}/{relative}`.")
    return MISSING_FILE.at(page.source, offset, message, "Move it, unless an installer does.", doubtful=True)


def _starts_in_bundle(page: Page, offset: int, relative: str) -> bool:
    """Whether a variable, or its first folder, shows that a path cannot be in the user's project."""
    if page.source.text.startswith(("${", "{"), offset) or relative.startswith("../"):
        return True
    top = relative.removeprefix("./").partition("/")[0]
    return top == "references" or page.unit.files.has(page.unit.folder, top)


def _start_of_path(page: Page, offset: int, relative: str) -> str:
    """The folder from which the path at this offset is read."""
    root, _ = page.split_path_variable(page.source.line_around(offset)[1])
    if root:
        return root
    return page.folder if relative.startswith("../") else page.unit.folder
