"""What an op takes besides plain values: params, random numbers, and arithmetic on those."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, SupportsFloat, TypeAlias


class _Array(Protocol):
    def tolist(self) -> Any: ...


@dataclass(frozen=True)
class Param:
    """An argument that each call may set, through `params={name: value}`. A new value compiles nothing."""

    name: str
    initial: SupportsFloat | Sequence[Any] | _Array


param = Param


class Expression:
    """A number that is drawn for each image, or a comparison of one. Each use of it draws anew."""

    __slots__ = ("_params", "_text")
    __array_ufunc__ = None  # So that NumPy's numbers leave the arithmetic to it.

    def __init__(self, pattern: str, *operands: Any) -> None:
        parts = [_expression_of(operand) for operand in operands]
        self._text: str = pattern.format(*(part._text for part in parts))
        self._params: list[Param] = [param for part in parts for param in part._params]

    def __add__(self, other: Numbers) -> Expression:
        return Expression("({} + {})", self, other)

    def __radd__(self, other: Numbers) -> Expression:
        return Expression("({} + {})", other, self)

    def __sub__(self, other: Numbers) -> Expression:
        return Expression("({} - {})", self, other)

    def __rsub__(self, other: Numbers) -> Expression:
        return Expression("({} - {})", other, self)

    def __mul__(self, other: Numbers) -> Expression:
        return Expression("({} * {})", self, other)

    def __rmul__(self, other: Numbers) -> Expression:
        return Expression("({} * {})", other, self)

    def __truediv__(self, other: Numbers) -> Expression:
        return Expression("({} / {})", self, other)

    def __rtruediv__(self, other: Numbers) -> Expression:
        return Expression("({} / {})", other, self)

    def __pow__(self, other: Numbers) -> Expression:
        return Expression("pow({}, {})", self, other)

    def __rpow__(self, other: Numbers) -> Expression:
        return Expression("pow({}, {})", other, self)

    def __neg__(self) -> Expression:
        return Expression("-{}", self)

    def __lt__(self, other: Number) -> Expression:
        return Expression("({} < {})", self, other)

    def __le__(self, other: Number) -> Expression:
        return Expression("({} <= {})", self, other)

    def __gt__(self, other: Number) -> Expression:
        return Expression("({} > {})", self, other)

    def __ge__(self, other: Number) -> Expression:
        return Expression("({} >= {})", self, other)

    def __bool__(self) -> bool:
        raise TypeError(f"{self._text} differs from image to image; give it to an op as when=")

    def __repr__(self) -> str:
        return self._text


Number: TypeAlias = SupportsFloat | Param | Expression
Numbers: TypeAlias = Number | Sequence[Any] | _Array
Flag: TypeAlias = bool | Param | Expression


def random(low: Numbers = 0, high: Numbers = 1) -> Expression:
    """A number from `low` up to `high`, for each image. Lists give a draw for each of their numbers."""
    return Expression("random({}, {})", low, high)


def random_int(low: Numbers, high: Numbers) -> Expression:
    """A whole number from `low` to `high - 1`, for each image."""
    return Expression("random_int({}, {})", low, high)


def random_normal(mean: Numbers = 0, std: Numbers = 1) -> Expression:
    """A number from a normal distribution, for each image."""
    return Expression("random_normal({}, {})", mean, std)


def as_argument(value: Any) -> Any:
    """A list that holds params or expressions becomes an expression."""
    return _expression_of(value) if isinstance(value, (list, tuple)) and _varies(value) else value


def _varies(value: Any) -> bool:
    return (
        any(map(_varies, value))
        if isinstance(value, (list, tuple))
        else isinstance(value, (Param, Expression))
    )


def _expression_of(value: Any) -> Expression:
    if isinstance(value, Expression):
        return value
    if isinstance(value, Param):
        named = Expression("")
        named._text, named._params = value.name, [value]
        return named
    plain = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(plain, (list, tuple)):
        return Expression(f"[{', '.join(['{}'] * len(plain))}]", *plain)
    return Expression(repr(float(plain)))
