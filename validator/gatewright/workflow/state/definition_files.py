"""Reads a workflow's definition from YAML, and freezes it for a run. Only the start of a run pays for this."""

from importlib.resources import files

from gatewright.config import Config
from gatewright.errors import RefusedError
from gatewright.text.terminal import one_line
from gatewright.text.yaml_values import parse_yaml
from gatewright.workflow.checking import load_profile
from gatewright.workflow.repository import Repository
from gatewright.workflow.state.definition import Definition
from gatewright.workflow_registry import HELD, VARIANTS, full_name


def load_definition(workflow: str, repository: Repository, variant: str = "") -> Definition:
    """One of the pack's own, or one that the project declares in gatewright.yaml."""
    if variant and VARIANTS.get(variant) != workflow:
        raise RefusedError(f"this gatewright has no `/{one_line(full_name(workflow, variant))}`. Upgrade it.")
    if workflow in HELD:
        file = files("gatewright.workflow").joinpath(f"definitions/{variant or workflow}.yaml")
        return Definition.from_json(parse_yaml(file.read_text(encoding="utf-8")).value)
    declared = load_profile(repository).workflows.get(workflow)
    if not declared:
        raise RefusedError(f"gatewright.yaml no longer declares {workflow}.")
    return Definition.from_json(declared)


def freeze(definition: Definition, slug: str, config: Config) -> Definition:
    """A copy with the run's name and the profile's folders filled in."""
    values = {"{slug}": slug, "{specs}": config.specs.rstrip("/"), "{plans}": config.plans.rstrip("/")}
    frozen = Definition.from_json(_fill_in(definition.to_json(), values))
    frozen.test_patterns = config.tests
    frozen.reviewer_model = config.reviewer_model
    if config.requires_proofs:
        for stop in frozen.stops:
            stop.optional = [need for need in stop.optional if need != "proofs"]
    return frozen


def _fill_in(value: object, values: dict[str, str]) -> object:
    if isinstance(value, list):
        return [_fill_in(item, values) for item in value]
    if isinstance(value, dict):
        return {key: _fill_in(item, values) for key, item in value.items()}
    if isinstance(value, str):
        for placeholder, text in values.items():
            value = value.replace(placeholder, text)
    return value
