"""What the agent and the person are told about a feature. `command` is how the person gives its verbs."""

from gatewright.workflow.feature.content import differences
from gatewright.workflow.feature.model import CODE, FINALISE, STEPS, TESTS, Feature, Step

_PATHS_SHOWN = 15


def standing(feature: Feature) -> str:
    return f"the feature {feature.slug} is at {feature.step}"


def next_step(feature: Feature, prefix: str) -> str:
    step, shown = feature.step, feature.place.shown
    lines = [f"Gatewright holds this feature's stops: {standing(feature)}. It is: {feature.record['description']}"]
    if feature.is_reopened(step):
        lines += [reopening(feature), "Say why it changed, or restore it."]
    else:
        verb = "complete the status and notes of" if step is FINALISE else "write"
        task = f"{verb} `{shown(feature.document(step))}`" if step.kind else "build or repair the code"
        lines.append(f"Next: load the `{prefix}{step.skill}` skill and {task}, unless that is done.")
    if step in (CODE, TESTS) and feature.record["checks"]:
        lines.append("Run the project's checks with `gatewright feature checks`, which records them.")
    done = dict.fromkeys(shown(feature.document(each)) for each in STEPS if each.kind and each < step)
    if done:
        lines.append(f"Approved so far: {', '.join(f'`{path}`' for path in done)}.")
    lines.append(
        f"Paths start from {feature.place.top}. Then stop: only the person's `/{prefix}feature approve` moves on."
    )
    return "\n".join(lines)


def reopening(feature: Feature) -> str:
    step = feature.step
    changed = (
        f"`{feature.place.shown(feature.document(step))}` has changed since it was approved, so that stop is open "
        "again:"
    )
    return "\n".join([changed, *differences(*feature.versions(step))])


def stray_warning(paths: list[str]) -> str:
    listed = ", ".join(paths[:_PATHS_SHOWN])
    more = f" and {len(paths) - _PATHS_SHOWN} more" * (len(paths) > _PATHS_SHOWN)
    return f"Changed since the last stop, by anyone, outside the feature's documents and not reverted: {listed}{more}."


def overview(feature: Feature) -> list[str]:
    state = feature.record["status"] if feature.record["session"] or not feature.is_running else "paused"
    lines = [f"Feature {feature.slug} ({state}): {feature.record['description'][:100]}"]
    if feature.record["status"] == "finished":
        return lines
    lines += [f"  {_row(feature, step)}".rstrip() for step in STEPS]
    return [*lines, reopening(feature)] if feature.is_reopened(feature.step) else lines


def _row(feature: Feature, step: Step) -> str:
    mark, detail = " ", ""
    if step is feature.step:
        mark, detail = ">", f"{feature.place.shown(feature.document(step))}"
    elif step.key in feature.approvals:
        entries = [each for each in feature.record["log"] if each["event"] == "approved" and each["step"] == step.key]
        how = "approved anyway" if entries[-1]["overruled"] else "approved"
        mark, detail = "x", f"{how} {entries[-1]['at']} by {entries[-1]['by']}"
    return f"[{mark}] {step.phase} {step.title:<20} {detail}"
