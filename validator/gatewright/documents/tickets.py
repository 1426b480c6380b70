"""A task list as GitHub issues. GitHub itself is the record of what exists, so a run can be repeated safely."""

import hashlib
import json
import re
import subprocess
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from gatewright.documents.document import Document
from gatewright.documents.task_list import Task, dependencies, tasks
from gatewright.errors import RefusedError, UsageError
from gatewright.text.markdown import plain_title

_MARKER = re.compile(r"<!-- gatewright-task v1 \w+ -->")
_SECONDS = 120


class Filed(NamedTuple):
    title: str
    number: int
    is_new: bool


def issue_body(document: Document, task: Task, numbers: Mapping[str, int]) -> str:
    """The task, with what the plan says above its tasks, since an issue is read alone."""
    listed, text = tasks(document), document.text
    own = text[task.section.start : task.section.end]
    if task.depends_on:
        label = document.source.line_around(task.depends_on.offset)[0]
        own = re.sub(re.escape(label) + r"\s+".join(map(re.escape, task.depends_on.text.split())), "", own, count=1)
    links = [
        f"Depends on #{numbers[other.title]}: {other.title}" if other.title in numbers else f"Depends on: {other.title}"
        for other in dependencies(task, listed)[0]
    ]
    outer = [section for section in document.sections if section.start <= task.section.heading.start < section.end]
    starts = [document.markdown.body, *(section.heading.start for section in outer)]
    ends = [document.sections[0].heading.start, *(document.inside(section)[0].heading.start for section in outer)]
    shared = "\n\n".join(filter(None, (text[start:end].strip() for start, end in zip(starts, ends, strict=True))))
    shared = shared and "### From the plan\n\n" + re.sub(r"(?m)^#+ (.*)", r"**\1**", shared)
    return "\n\n".join(filter(None, [*links, own.strip(), shared, _marker(task)])) + "\n"


def file_issues(document: Document, repository: str | None) -> Iterator[Filed]:
    if repository and not re.fullmatch(r"[\w.-]+/[\w.-]+", repository):
        raise UsageError("--repo takes OWNER/NAME.")
    endpoint = f"repos/{repository or '{owner}/{repo}'}/issues"
    # The list, not the search: search lags behind, and would miss an issue made a moment ago.
    query = '.[] | select(has("pull_request") | not) | [.number, .body // ""] | @json'
    listing = _gh(document, "--paginate", f"{endpoint}?state=all&per_page=100", "--jq", query)
    issues = [json.loads(line) for line in listing.split("\n") if line]
    existing = {marker: number for number, body in issues for marker in _MARKER.findall(body)}
    numbers: dict[str, int] = {}
    for task in tasks(document):
        number = existing.get(_marker(task))
        if is_new := number is None:
            request = json.dumps({"title": task.title, "body": issue_body(document, task, numbers)})
            number = _gh(document, "--method", "POST", endpoint, "--input", "-", "--jq", ".number", stdin=request)
        numbers[task.title] = int(str(number))
        yield Filed(task.title, numbers[task.title], is_new)


def _marker(task: Task) -> str:
    return f"<!-- gatewright-task v1 {hashlib.sha256(plain_title(task.title).encode()).hexdigest()[:16]} -->"


def _gh(document: Document, *arguments: str, stdin: str = "") -> str:
    again = "Run this again when that is mended: issues that exist are not made twice."
    try:
        done = subprocess.run(
            ["gh", "api", *arguments],
            cwd=document.repository.root,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=_SECONDS,
            check=False,
        )
    except FileNotFoundError:
        raise UsageError("Creating issues needs the GitHub command line, gh.") from None
    except subprocess.TimeoutExpired:
        raise RefusedError(f"gh gave no answer in {_SECONDS} seconds. {again}") from None
    if done.returncode:
        raise RefusedError(f"{done.stderr.strip()}\n{again}")
    return done.stdout
