"""Prints pixfuse/_ops.py, a function for each op of the registry. It needs the built package on its path."""

import json
import keyword
import textwrap
from typing import Any

from pixfuse import _native

WIDTH = 110
HEAD = '''"""A function for each op. Written by scripts/write_ops.py from the entries in src/ops."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Literal

from ._arguments import Flag, Number, Numbers
from ._op import op
from ._pipeline import Pipeline
from .glsl import Pixel, Value
'''
TYPES = {
    "number": "Number",
    "numbers": "Numbers",
    "numbers or word": "Numbers | str",
    "flag": "Flag",
    "word": "str",
    "text": "str",
    "image": "str",
    "code": "str",
}

Argument = dict[str, Any]
CONDITION: Argument = {
    "name": "when",
    "type": "flag",
    "doc": "the images for which it is false stay as they are",
    "default": "",
    "required": False,
    "words": [],
}


def literal(words: list[str], lead: str, end: str) -> str:
    """A line of a signature, or several if it would be too long."""
    quoted = list(map(json.dumps, words))
    line = f"    {lead}: Literal[{', '.join(quoted)}]{end},"
    if len(line) <= WIDTH:
        return line
    rest = "," if not end else "\n    " + end.strip() + ","
    return f"    {lead}: Literal[\n" + "".join(f"        {word},\n" for word in quoted) + "    ]" + rest


def parameter(op: str, argument: Argument) -> str:
    name, end = argument["name"], "" if argument["required"] else " | None = None"
    if argument["words"]:
        return literal(argument["words"], name, end)
    kind = "str | os.PathLike[str]" if name == "file" else TYPES[argument["type"]]
    return f"    {name}: {kind}{' | Callable[[Pixel], Value]' if (op, name) == ('map', 'code') else ''}{end},"


def docstring(doc: str, arguments: list[Argument]) -> list[str]:
    def wrapped(text: str, first: int, rest: int) -> list[str]:
        return textwrap.wrap(text, WIDTH - 3, initial_indent=" " * first, subsequent_indent=" " * rest)

    summary, _, details = doc.partition(". ")
    lines = wrapped(f'"""{summary.rstrip(".")}.', 4, 4)
    if details:
        lines += ["", *wrapped(details, 4, 4)]
    if arguments:
        lines += ["", "    Args:"]
    for argument in arguments:
        default = f"; {argument['default']} by default" if argument["default"] else ""
        lines += wrapped(f"{argument['name']}: {argument['doc']}{default}.", 8, 12)
    return [lines[0] + '"""'] if len(lines) == 1 else [*lines, '    """']


def function(name: str, doc: str, arguments: list[Argument], takes_condition: bool) -> str:
    arguments = [*arguments, CONDITION] if takes_condition else arguments
    arguments = [it | {"name": it["name"] + "_" * keyword.iskeyword(it["name"])} for it in arguments]
    parameters = [parameter(name, argument) for argument in arguments]
    passed = [f'"{name}"', *(f"{argument['name']}={argument['name']}" for argument in arguments)]
    # Where words lead, each one that is given by position finds its own argument.
    if len(arguments) > 2 and all(argument["type"] == "word" for argument in arguments[:3]):
        parameters.insert(0, "    *words: str,")
        passed.insert(1, "*words")
    elif takes_condition:
        parameters.insert(-1, "    *,")
    head = [f"def {name}(", *parameters, ") -> Pipeline:"] if parameters else [f"def {name}() -> Pipeline:"]
    body = [f"    return op({', '.join(passed)})"]
    if len(body[0]) > WIDTH:
        body = ["    return op(", *(f"        {item}," for item in passed), "    )"]
    return "\n".join(head + docstring(doc, arguments) + body) + "\n"


def source() -> str:
    ops = [op for op in _native.registry() if op[0] != "cuda_function"]  # That one takes its source.
    aliases = {alias: name for name, alias, *_ in ops if alias}
    names = "".join(f'    "{name}",\n' for name in sorted([*aliases, *(op[0] for op in ops)]))
    functions = [function(op[0], *op[2:]) for op in ops]
    spellings = "".join(f"{alias} = {name}\n" for alias, name in aliases.items())
    return "\n\n".join([f"{HEAD}\n__all__ = [\n{names}]\n", *functions, spellings])


if __name__ == "__main__":
    print(source(), end="")
