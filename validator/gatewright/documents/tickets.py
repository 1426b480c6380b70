"""Files a task list as GitHub issues. GitHub is the record of what exists, so a run can be repeated safely."""

import json
import os
import re
import subprocess
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from gatewright.documents.document import Document
from gatewright.documents.task_list import Dependencies, Task, tasks
from gatewright.documents.ticket_identity import FROM_THE_PLAN, Issue, marks, recognise
from gatewright.errors import RefusedError, UsageError

_TIMEOUT_SECONDS = 120
_RETRY_ADVICE = "Run this again when that is mended: issues that exist are not made twice."
# A jq filter that prints one line of JSON for each issue. GitHub lists pull requests among them.
_ISSUE_FIELDS = '.[] | select(has("pull_request") | not) | [.number, .title // "", .body // ""] | @json'


class Filed(NamedTuple):
    """A task's issue, which this run made if it `is_new`."""

    title: str
    number: int
    is_new: bool


class Drafts:
    """The issues that a task list would become."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.tasks = tasks(document)
        self._dependencies = Dependencies(self.tasks)
        file = ""
        if document.path:
            file = os.path.relpath(document.path, document.project.top).replace(os.sep, "/")
        titles = [task.title for task in self.tasks]
        self._marks = dict(zip(self.tasks, marks(titles, file), strict=True))

    def body(self, task: Task, numbers: Mapping[Task, int]) -> str:
        """The body of a task's issue. `numbers` are the issues that other tasks have so far."""
        dependencies, _ = self._dependencies.of(task)
        parts = []
        for other in dependencies:
            if other in numbers:
                parts.append(f"Depends on #{numbers[other]}: {other.title}")
            else:
                parts.append(f"Depends on: {other.title}")
        parts += [self._own_text(task), self._shared_text(task), self._marks[task]]
        return _join_paragraphs(parts) + "\n"

    def _own_text(self, task: Task) -> str:
        """The task's text without its "Depends on" line, which the issue gives as links."""
        text = self._document.text
        section = task.section
        if not task.depends_on:
            return text[section.start : section.end].strip()
        label_start = text.rfind("\n", 0, task.depends_on.offset) + 1
        # The names may be wrapped over several lines, so their end is found word by word.
        label_end = task.depends_on.offset
        for word in task.depends_on.text.split():
            label_end = text.index(word, label_end) + len(word)
        return (text[section.start : label_start] + text[label_end : section.end]).strip()

    def _shared_text(self, task: Task) -> str:
        """What the plan says above the task. Each issue repeats it, since an issue is read alone."""
        document = self._document
        preamble = document.text[document.markdown.body : document.sections[0].heading.start]
        parts = [preamble.strip()]
        for outer in document.ancestors(task.section):
            end = document.own_part(outer).end
            parts.append(document.text[outer.heading.start : end].strip())
        shared = _join_paragraphs(parts)
        if not shared:
            return ""
        with_bold_headings = re.sub(r"(?m)^#+ (.*)", r"**\1**", shared)
        return f"{FROM_THE_PLAN}\n\n{with_bold_headings}"


def file_issues(document: Document, repository: str | None) -> Iterator[Filed]:
    """Create an issue for each task that has none, and yield every task's issue as soon as it is known."""
    if repository and not re.fullmatch(r"[\w.-]+/[\w.-]+", repository):
        raise UsageError("--repo takes OWNER/NAME.")
    repository = repository or "{owner}/{repo}"  # gh fills these in
    endpoint = f"repos/{repository}/issues"
    issues = _list_issues(document, endpoint)
    drafts = Drafts(document)
    wanted = [Issue(index, task.title, drafts.body(task, {})) for index, task in enumerate(drafts.tasks)]
    existing = recognise(wanted, issues)

    numbers: dict[Task, int] = {}
    for index, task in enumerate(drafts.tasks):
        if index in existing:
            numbers[task] = existing[index]
        else:
            numbers[task] = _create_issue(document, endpoint, task.title, drafts.body(task, numbers))
        yield Filed(task.title, numbers[task], is_new=index not in existing)


def _join_paragraphs(parts: list[str]) -> str:
    return "\n\n".join(part for part in parts if part)


def _list_issues(document: Document, endpoint: str) -> list[Issue]:
    # GitHub's search lags behind, and would miss an issue made a moment ago. Its list does not.
    output = _gh_api(document, "--paginate", f"{endpoint}?state=all&per_page=100", "--jq", _ISSUE_FIELDS)
    return [Issue(*json.loads(line)) for line in output.split("\n") if line]


def _create_issue(document: Document, endpoint: str, title: str, body: str) -> int:
    request = json.dumps({"title": title, "body": body})
    number = _gh_api(document, "--method", "POST", endpoint, "--input", "-", "--jq", ".number", stdin=request)
    return int(number)


def _gh_api(document: Document, *arguments: str, stdin: str = "") -> str:
    try:
        result = subprocess.run(
            ["gh", "api", *arguments],
            cwd=document.project.root,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=_TIMEOUT_SECONDS,
            check=False,
        )
    except FileNotFoundError:
        raise UsageError("Creating issues needs the GitHub command line, gh.") from None
    except subprocess.TimeoutExpired:
        raise RefusedError(f"gh gave no answer in {_TIMEOUT_SECONDS} seconds. {_RETRY_ADVICE}") from None
    if result.returncode != 0:
        raise RefusedError(f"{result.stderr.strip()}\n{_RETRY_ADVICE}")
    return result.stdout
