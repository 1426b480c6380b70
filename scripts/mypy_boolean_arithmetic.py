"""A mypy plugin that refuses a boolean used as a number, as in `[line] * is_shown`. An `if` says it more plainly."""

from collections.abc import Callable

from mypy.errorcodes import ErrorCode
from mypy.plugin import MethodContext, Plugin
from mypy.types import Instance, LiteralType, Type, UnionType, get_proper_type

BOOLEAN_ARITHMETIC = ErrorCode("boolean-arithmetic", "A boolean is multiplied, added or subtracted", "General")

_OPERATORS = ("__mul__", "__rmul__", "__imul__", "__add__", "__radd__", "__sub__", "__rsub__")


def _is_boolean(operand: Type) -> bool:
    proper = get_proper_type(operand)
    if isinstance(proper, UnionType):
        return any(_is_boolean(item) for item in proper.items)
    if isinstance(proper, LiteralType):
        return isinstance(proper.value, bool)
    return isinstance(proper, Instance) and proper.type.fullname == "builtins.bool"


def _check_operands(context: MethodContext) -> Type:
    arguments = [argument for group in context.arg_types for argument in group]
    if any(_is_boolean(operand) for operand in [context.type, *arguments]):
        context.api.msg.errors.report(
            context.context.line,
            context.context.column,
            "A boolean is used as a number here. Write an `if`.",
            code=BOOLEAN_ARITHMETIC,
        )
    return context.default_return_type


class BooleanArithmeticPlugin(Plugin):
    def get_method_hook(self, fullname: str) -> Callable[[MethodContext], Type] | None:
        if fullname.startswith("builtins.") and fullname.endswith(_OPERATORS):
            return _check_operands
        return None


def plugin(version: str) -> type[Plugin]:
    return BooleanArithmeticPlugin
