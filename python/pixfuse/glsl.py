"""Pixel code as a Python function: `pf.map(lambda p: glsl.where(p > 0.5, 1 - p, p))`.

`map` calls the function once, with a `Pixel` that computes nothing and records a formula. The functions here
are GLSL's. They go channel by channel, and take numbers, short lists and params as well as Pixels.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NoReturn, SupportsFloat, TypeAlias

from . import _native
from ._arguments import Param
from ._errors import PipelineError

Value: TypeAlias = "Pixel | SupportsFloat | Param | Sequence[Any]"


def _formula(value: Value) -> _native.Pixel:
    if isinstance(value, Pixel):
        return value._formula
    if isinstance(value, (list, tuple)) and any(isinstance(part, (Pixel, Param)) for part in value):
        return _formula(value[0]) if len(value) == 1 else call("vec", *value)._formula
    if value is None or isinstance(value, Condition):
        raise PipelineError(
            f"expected a Pixel or a number, not {'None' if value is None else 'a Condition; use where'}"
        )
    return _native.Pixel.of(value)


def _trace(function: Callable[[Pixel], Value]) -> _native.Pipeline:
    return _native.map(lambda own: _formula(function(Pixel(own))))


class Condition:
    """A truth in each channel. Join two with & and |, and negate one with ~."""

    def __init__(self, formula: _native.Condition) -> None:
        self._formula = formula

    def __and__(self, other: Condition) -> Condition:
        return Condition(self._formula.both(other._formula))

    def __or__(self, other: Condition) -> Condition:
        return Condition(self._formula.either(other._formula))

    def __invert__(self) -> Condition:
        return Condition(self._formula.negated())

    def any(self) -> Condition:
        return Condition(self._formula.any())

    def all(self) -> Condition:
        return Condition(self._formula.all())

    def __bool__(self) -> NoReturn:
        raise PipelineError(
            "this differs from pixel to pixel, so if, and, or, min and max cannot test it; "
            "use pixfuse.glsl's where, minimum and maximum"
        )


class Pixel:
    """One to four floats of the pixel being made. `p.r`, `p.bgr` and `p[0]` are some of them."""

    __array_ufunc__ = None  # So that NumPy's numbers leave the arithmetic to this class.

    def __init__(self, formula: _native.Pixel) -> None:
        self._formula = formula

    def __getattr__(self, channels: str) -> Pixel:
        if len(channels) > 4 or channels.strip("rgba"):
            raise AttributeError(f"a Pixel has no {channels!r}; its channels are r, g, b and a")
        return Pixel(self._formula.swizzle(channels))

    def __getitem__(self, channel: int) -> Pixel:
        if not 0 <= channel < 4:
            raise IndexError(f"a Pixel's channels are 0 to 3, not {channel}")
        return Pixel(self._formula.swizzle("rgba"[channel]))

    def at(self, dx: int, dy: int) -> Pixel:
        """A neighbour in the same image."""
        return Pixel(self._formula.at(dx, dy))

    def sample(self, position: Value) -> Pixel:
        """A blend of the same image's pixels around a position."""
        return Pixel(self._formula.sample(_formula(position)))

    def __neg__(self) -> Pixel:
        return Pixel(-self._formula)

    def __abs__(self) -> Pixel:
        return call("abs", self)

    def __add__(self, other: Value) -> Pixel:
        return Pixel(self._formula + _formula(other))

    def __radd__(self, other: Value) -> Pixel:
        return Pixel(_formula(other) + self._formula)

    def __sub__(self, other: Value) -> Pixel:
        return Pixel(self._formula - _formula(other))

    def __rsub__(self, other: Value) -> Pixel:
        return Pixel(_formula(other) - self._formula)

    def __mul__(self, other: Value) -> Pixel:
        return Pixel(self._formula * _formula(other))

    def __rmul__(self, other: Value) -> Pixel:
        return Pixel(_formula(other) * self._formula)

    def __truediv__(self, other: Value) -> Pixel:
        return Pixel(self._formula / _formula(other))

    def __rtruediv__(self, other: Value) -> Pixel:
        return Pixel(_formula(other) / self._formula)

    def __mod__(self, other: Value) -> Pixel:
        return call("mod", self, other)

    def __pow__(self, other: Value) -> Pixel:
        return call("pow", self, other)

    def __rpow__(self, other: Value) -> Pixel:
        return call("pow", other, self)

    def __lt__(self, other: Value) -> Condition:
        return Condition(self._formula < _formula(other))

    def __le__(self, other: Value) -> Condition:
        return Condition(self._formula <= _formula(other))

    def __gt__(self, other: Value) -> Condition:
        return Condition(_formula(other) < self._formula)

    def __ge__(self, other: Value) -> Condition:
        return Condition(_formula(other) <= self._formula)

    def __eq__(self, other: Value) -> Condition:  # type: ignore[override]
        return Condition(self._formula.equals(_formula(other)))

    def __ne__(self, other: Value) -> Condition:  # type: ignore[override]
        return ~(self == other)

    def __bool__(self) -> NoReturn:
        (self != 0).__bool__()


def call(function: str, *arguments: Value) -> Pixel:
    """Any built-in function of pixel code."""
    return Pixel(_native.Pixel.call(function, [_formula(argument) for argument in arguments]))


def where(condition: Condition, if_true: Value, if_false: Value) -> Pixel:
    return Pixel(condition._formula.select(_formula(if_true), _formula(if_false)))


def image(name: str) -> Pixel:
    """The pixel of a further image, which each call gives in `inputs`."""
    return Pixel(_native.Pixel.input(name))


def position() -> Pixel:
    """The column and row of the pixel being made."""
    return Pixel(_native.Pixel.position())


def size() -> Pixel:
    """The image's width and height."""
    return Pixel(_native.Pixel.image_size())


def _of_one(function: str) -> Callable[[Value], Pixel]:
    return lambda x: call(function, x)


def _of_two(function: str) -> Callable[[Value, Value], Pixel]:
    return lambda x, y: call(function, x, y)


def _of_three(function: str) -> Callable[[Value, Value, Value], Pixel]:
    return lambda x, y, z: call(function, x, y, z)


sign, floor, ceil, round, fract, sqrt = map(_of_one, ("sign", "floor", "ceil", "round", "fract", "sqrt"))
exp, exp2, log, log2, length, normalize = map(_of_one, ("exp", "exp2", "log", "log2", "length", "normalize"))
sin, cos, tan, asin, acos, atan, tanh = map(_of_one, ("sin", "cos", "tan", "asin", "acos", "atan", "tanh"))
minimum, maximum, dot, step, atan2 = map(_of_two, ("min", "max", "dot", "step", "atan"))
clamp, mix, smoothstep = map(_of_three, ("clamp", "mix", "smoothstep"))
