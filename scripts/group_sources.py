"""Prints a group for each C++ source named, as a CMake list, so that a group can be compiled as one file.

    python3 scripts/group_sources.py KILOBYTES SOURCE...

No source follows another that keeps private a name which it uses, so grouping changes no meaning. The
sources have to be formatted: declarations outside classes and functions start in the first column.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

NOT_CODE = re.compile(r"""R"(\w*)\(.*?\)\1"|//[^\n]*|/\*.*?\*/|"(\\.|[^"\\\n])*"|'(\\.|[^'\\])'""", re.S)
NAMESPACE = re.compile(r"^namespace ([\w:]+) \{", re.M)
PRIVATE_PART = re.compile(r"^namespace \{$(.*?)^\} +$", re.S | re.M)
DECLARED = re.compile(
    r"^(?!TEST|INSTANTIATE|static_assert|template|using \w+::)(?=[\w\[])[^=({;\n]*?"
    r"(operator|\w+)(?:\(| ?[{=;]|\[\d*\] | final| : )",
    re.M,
)
BORROWED = re.compile(r"^using (\w+::[\w:,\s]+);", re.M)
USED = re.compile(r"(?<![\w.])(?<!->)(?<!std::)(?<!fmt::)[A-Za-z_]\w*")
# These reach past the end of the source in ways that are not followed here.
LASTING = re.compile(r"^(#define|#pragma|using namespace|static )", re.M)


@dataclass
class Source:
    size: int
    namespace: str
    declared: set[str]
    borrowed: set[str]
    used: set[str]

    def affects(self, later: "Source") -> bool:
        names = self.declared | {name.rpartition(":")[2] for name in self.borrowed - later.borrowed}
        return later.namespace.startswith(self.namespace) and not names.isdisjoint(later.used)


def scan(code: str) -> Source:
    return Source(
        size=len(code),
        namespace=min(NAMESPACE.findall(code), default=""),
        declared=set(DECLARED.findall("".join(PRIVATE_PART.findall(code)))),
        borrowed=set(re.findall(r"[\w:]+", " ".join(BORROWED.findall(code)))),
        used=set(USED.findall(code)),
    )


def place(path: Path, groups: list[list[Source]], group_bytes: int) -> str:
    """The number of the group that the source has joined, or "alone"."""
    code = NOT_CODE.sub(" ", path.read_text(encoding="utf-8"))
    if LASTING.search(code):
        return "alone"
    source = scan(code)
    for number, group in enumerate(groups):
        if sum(s.size for s in group) < group_bytes and not any(s.affects(source) for s in group):
            group.append(source)
            return str(number)
    groups.append([source])
    return str(len(groups) - 1)


def main() -> None:
    groups: list[list[Source]] = []
    print(";".join(place(Path(path), groups, 1000 * int(sys.argv[1])) for path in sys.argv[2:]), end="")


if __name__ == "__main__":
    main()
