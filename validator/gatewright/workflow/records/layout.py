"""Lays a record out for the reader of a diff: a line for each stop, file and result, and short ones together."""

import json

from gatewright.workflow.model import Json

_WIDTH = 120
_INDENT = "  "


def as_text(record: Json) -> str:
    rows = []
    for key, value in record.items():
        if isinstance(value, dict) and value:
            entries = [f"{_one_line(name)}: {_entry(each, _INDENT * 2)}" for name, each in value.items()]
            rows.append(f"{_one_line(key)}: {_block('{}', entries, _INDENT)}")
        else:
            rows.append(f"{_one_line(key)}: {_value(value, _INDENT)}")
    return _block("{}", rows, "") + "\n"


def _entry(value: object, indent: str) -> str:
    """A file, a document or a kind of evidence. Only its `results` may take further lines."""
    if not isinstance(value, dict) or "results" not in value:
        return _one_line(value)
    fields = [f"{_one_line(key)}: {_one_line(each)}" for key, each in value.items() if key != "results"]
    fields.append(f'"results": {_value(value["results"], indent)}')
    return "{" + ", ".join(fields) + "}"


def _value(value: object, indent: str) -> str:
    if isinstance(value, list) and len(value) > 1:
        return _block("[]", [_one_line(item) for item in value], indent)
    return _one_line(value)


def _block(brackets: str, rows: list[str], indent: str) -> str:
    inner = indent + _INDENT
    lines: list[str] = []
    for row in rows:
        if lines and "\n" not in lines[-1] + row and len(f"{lines[-1]}, {row},") <= _WIDTH:
            lines[-1] += f", {row}"
        else:
            lines.append(inner + row)
    body = ",\n".join(lines)
    return f"{brackets[0]}\n{body}\n{indent}{brackets[1]}"


def _one_line(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
