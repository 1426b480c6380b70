"""A whole run of the linter, with or without repairs."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from gatewright.errors import NothingToCheckError, UsageError
from gatewright.hosts import HOST_TITLES
from gatewright.lint.discovery import discover
from gatewright.lint.kinds import PROMPTS
from gatewright.lint.linter import Linter
from gatewright.lint.packs import PackFile
from gatewright.lint.parallel import map_unordered
from gatewright.lint.repairs import harm_of
from gatewright.lint.rules.workflows import check_workflows
from gatewright.report.finding import Finding, Report, in_order, shown_path
from gatewright.report.policy import apply_levels
from gatewright.report.unreadable import UNREADABLE, unreadable
from gatewright.text.source import Edit, Source

Progress = Callable[[int, int], None]
"""Called with the number of files done and the number in all."""

_MAX_REPAIR_ROUNDS = 50


def lint_paths(
    paths: Sequence[str],
    hosts: Sequence[str] = (),
    *,
    repair: bool = False,
    may_repair: Callable[[Finding], bool] = lambda _: True,
    unsafe_fixes: bool = False,
    isolated: bool = False,
    pedantic: bool = False,
    progress: Progress | None = None,
    texts: Mapping[str, bytes] | None = None,
) -> tuple[Report, dict[str, bytes]]:
    """Lint the files at or below these paths. Returns the report, and the repaired content by path.

    With `repair`, the report is on the repaired content. Nothing is written.
    Without `pedantic`, minor findings are neither listed nor repaired. `texts` stand in for the files at their paths.
    """
    unknown_hosts = set(hosts) - HOST_TITLES.keys()
    if unknown_hosts:
        raise UsageError(f"There is no host {min(unknown_hosts)}. The hosts are {', '.join(HOST_TITLES)}.")

    linter = Linter(tuple(dict.fromkeys(hosts)), unsafe_fixes=unsafe_fixes, isolated=isolated, texts=texts)
    places = discover(paths, linter.workspace.layout, linter.configs)
    targets = [os.path.abspath(path) for path in paths]
    if not places:
        raise NothingToCheckError(f"Found no skill, command, agent, settings or instructions in {', '.join(targets)}")

    findings = list(_unlistable_folders(linter, targets))
    findings += _workflow_findings(linter, targets)

    def is_wanted(finding: Finding) -> bool:
        return pedantic or not finding.minor

    def is_to_be_repaired(finding: Finding) -> bool:
        return is_wanted(finding) and may_repair(finding)

    repaired: dict[str, bytes] = {}
    results: Iterator[list[Finding]]
    if repair:
        results = (_lint_and_repair(linter, place, is_to_be_repaired, repaired) for place in places)
    else:
        # The rules for settings are slow to load. With those files together, only one worker loads them.
        prompts = [place for place in places if place.kind in PROMPTS]
        others = [place for place in places if place.kind not in PROMPTS]
        results = map_unordered(linter.lint, [*prompts[:1], *others, *prompts[1:]])
    for done, found in enumerate(results, 1):
        findings += found
        if progress:
            progress(done, len(places))

    findings = in_order(_without_repeats_through_links(linter, findings))
    kinds: Counter[str] = Counter(place.kind for place in places)
    wanted = [finding for finding in findings if is_wanted(finding)]
    report = Report(wanted, len(places), dict(kinds.most_common()), len(repaired), minor=len(findings) - len(wanted))
    return report, repaired


def _unlistable_folders(linter: Linter, targets: list[str]) -> Iterator[Finding]:
    """A finding for each folder of prompts that discovery could not look into."""
    prefixes = tuple(os.path.join(target, "") for target in targets)
    for folder, reason in linter.workspace.files.unlistable.items():
        if folder.startswith(prefixes) and linter.workspace.layout.pack_folder(folder).kind:
            source = Source(shown_path(folder, os.getcwd()), b"")
            yield unreadable(source, f"is a folder that cannot be listed ({reason})")


def _workflow_findings(linter: Linter, targets: list[str]) -> Iterator[Finding]:
    """Check the workflows of each target that is a folder with a configuration file of its own."""
    for target in targets:
        config = linter.configs.at(target)
        if config.folder == target.removesuffix(os.sep):
            yield from apply_levels(check_workflows(config, with_plugins=False), config.rules)


def _without_repeats_through_links(linter: Linter, findings: list[Finding]) -> list[Finding]:
    """Report a finding once for each real file: under its own path if that was linted, or else under one link."""
    paths = {finding.path for finding in findings}
    real_paths = {path: linter.real_path(path) for path in paths}
    # A link that cannot be read is at fault itself, whatever it points at.
    for finding in findings:
        if finding.rule == UNREADABLE.id:
            real_paths[finding.path] = finding.path

    def links_last(finding: Finding) -> tuple[bool, str]:
        is_link = real_paths[finding.path] != finding.path
        return is_link, finding.path

    first: dict[tuple[str, int, int, str, str], Finding] = {}
    for finding in sorted(findings, key=links_last):
        key = (real_paths[finding.path], finding.line, finding.column, finding.severity, finding.message)
        first.setdefault(key, finding)
    return list(first.values())


def _lint_and_repair(
    linter: Linter, place: PackFile, may_repair: Callable[[Finding], bool], repaired: dict[str, bytes]
) -> list[Finding]:
    """Repair a file in memory, add the new content to `repaired`, and return the findings that remain."""
    # One repair can uncover the next, and a second run must change nothing, so go on until none is left.
    for _ in range(_MAX_REPAIR_ROUNDS):
        findings = linter.lint(place)
        repairable: defaultdict[str, list[Finding]] = defaultdict(list)
        for finding in findings:
            if finding.edits and may_repair(finding):
                repairable[finding.path].append(finding)
        if not repairable:
            break

        for path, found in repairable.items():
            source = linter.read(os.path.abspath(path))
            content = source.edited(_edits_for_this_round(linter, place, path, found))
            repaired[linter.real_path(path)] = content
            linter.workspace.files.put(os.path.abspath(path), content)
    return findings


def _edits_for_this_round(linter: Linter, place: PackFile, path: str, findings: list[Finding]) -> list[Edit]:
    edits: list[Edit] = []
    for finding in findings:
        edits += finding.edits

    is_main = linter.real_path(path) == linter.real_path(place.path)
    if is_main and not linter.unsafe_fixes and harm_of(edits, linter.unit(place)):
        # Each repair is safe alone. Taken one at a time, the one that does the harm is refused in a later round.
        return list(findings[0].edits)
    return edits
