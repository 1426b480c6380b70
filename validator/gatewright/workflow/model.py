"""The base class of everything that is stored as JSON.

A model is declared as a dataclass would be, and mypy checks it as one. `dataclasses` itself is not used, because
importing it would add a third to the time of every held tool call.
"""

from collections.abc import Callable
from types import NoneType, UnionType
from typing import Any, ClassVar, Literal, Self, dataclass_transform, get_args, get_origin

Json = dict[str, Any]

_REQUIRED: Any = object()


class ShapeError(ValueError):
    """A JSON value does not have the type that its model declares."""


class _Field:
    def __init__(self, default: Any, factory: Callable[[], Any] | None, key: str) -> None:
        self.default = default
        self.factory = factory
        self.key = key
        self.annotation: Any = Any

    def new_default(self) -> Any:
        if self.factory:
            return self.factory()
        return self.default


def field(*, default: Any = _REQUIRED, factory: Callable[[], Any] | None = None, key: str = "") -> Any:
    """Declare a field whose default is a new list or dict, or whose `key` in the JSON differs from its name."""
    return _Field(default, factory, key)


@dataclass_transform(kw_only_default=True, field_specifiers=(field,))
class Model:
    """A field with no default must be in the JSON. One with a default is left out of the JSON while it has that value.

    Keys that the model does not declare are kept, and are written back as they were.
    """

    _fields: ClassVar[dict[str, _Field]] = {}

    def __init_subclass__(cls) -> None:
        cls._fields = dict(cls._fields)
        for name, annotation in cls.__annotations__.items():
            declared = vars(cls).get(name, _REQUIRED)
            if not isinstance(declared, _Field):
                declared = field(default=declared)
            declared.key = declared.key or name
            declared.annotation = annotation
            cls._fields[name] = declared

    def __init__(self, **values: Any) -> None:
        self._undeclared: Json = {}
        for name, declared in self._fields.items():
            value = values.get(name, declared.new_default())
            if value is _REQUIRED:
                raise ShapeError(f"`{declared.key}` is missing")
            setattr(self, name, value)

    @classmethod
    def from_json(cls, data: object) -> Self:
        if not isinstance(data, dict):
            raise ShapeError("an object was expected")
        unread = dict(data)
        values = {}
        for name, declared in cls._fields.items():
            if declared.key in unread:
                values[name] = _read(unread.pop(declared.key), declared.annotation)
        model = cls(**values)
        model._undeclared = unread
        return model

    def to_json(self) -> Json:
        data = {}
        for name, declared in self._fields.items():
            value = getattr(self, name)
            if value != declared.new_default():
                data[declared.key] = _write(value)
        return data | self._undeclared

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self.to_json() == other.to_json()


def _read(value: Any, annotation: Any) -> Any:
    if annotation is Any or type(value) is annotation:
        return value
    if annotation is float and isinstance(value, int):
        return value
    origin = get_origin(annotation)
    arguments = get_args(annotation)
    if origin is list and isinstance(value, list):
        return [_read(item, arguments[0]) for item in value]
    if origin is dict and isinstance(value, dict):
        return {key: _read(item, arguments[1]) for key, item in value.items()}
    if origin is Literal and value in arguments:
        return value
    if origin is UnionType and arguments[1] is NoneType:
        if value is None:
            return None
        return _read(value, arguments[0])
    if origin is None and issubclass(annotation, Model):
        return annotation.from_json(value)
    raise ShapeError(f"{annotation} was expected")


def _write(value: Any) -> Any:
    if isinstance(value, Model):
        return value.to_json()
    if isinstance(value, list):
        return [_write(item) for item in value]
    if isinstance(value, dict):
        return {key: _write(item) for key, item in value.items()}
    return value
