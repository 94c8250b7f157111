"""Draws the chart as SVG: each everyday job and each row of the sweep, as times a copy.

bench/tables.py calls it. It needs no package, so that a test can draw the very same bytes.
"""

import math
import statistics
from dataclasses import dataclass
from html import escape
from typing import Any

Row = dict[str, Any]

WIDTH, TOP, BOTTOM, LINE = 920, 66, 34, 17
INK, FAINT, GRID, OURS, THEIRS = "#24292f", "#57606a", "#d8dee4", "#2f6fde", "#c4570a"
TIMES = "\N{MULTIPLICATION SIGN}"


def over_copy(row: Row, contender: str = "pixfuse") -> float:
    return float(row[contender] / row["copy"])


def by_format(sweep: list[Row]) -> dict[str, list[Row]]:
    """The rows of each format, worst first."""
    rows = sorted(sweep, key=over_copy, reverse=True)
    return {
        name: [it for it in rows if it["format"] == name] for name in sorted({it["format"] for it in rows})
    }


def shorten(pipeline: str, most: int) -> str:
    words = " ".join(pipeline.split())
    return words if len(words) <= most else words[: most - 1].rstrip() + "…"


def text(x: float, y: float, words: str, anchor: str = "start", color: str = INK, more: str = "") -> str:
    place = f'x="{x:.1f}" y="{y + 4:.1f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{color}"{more}>{escape(words)}</text>'


def line(x1: float, y1: float, x2: float, y2: float, color: str, width: int = 1) -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{color}" stroke-width="{width}"/>'


def dot(x: float, y: float, radius: float = 4, paint: str = f'fill="{OURS}"') -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius}" {paint}/>'


def ring(x: float, y: float) -> str:
    return dot(x, y, paint=f'fill="none" stroke="{THEIRS}" stroke-width="1.5"')


@dataclass(frozen=True)
class Panel:
    """Its axis is logarithmic, and reaches a little past the ratios on either side."""

    left: int
    right: int
    bottom: int
    least: float
    most: float

    def x(self, ratio: float) -> float:
        low, high = min(self.least, 1) / 1.15, self.most * 1.15
        return self.left + (self.right - self.left) * math.log(ratio / low) / math.log(high / low)

    def axis(self) -> list[str]:
        shapes = []
        for tick in (digit * 10.0**power for power in range(-1, 5) for digit in (1, 2, 5)):
            if self.left <= (x := self.x(tick)) <= self.right:
                shapes.append(line(x, TOP, x, self.bottom, FAINT if tick == 1 else GRID))
                shapes.append(text(x, self.bottom + 12, f"{tick:g}{TIMES}", "middle", FAINT))
        return shapes


def draw_everyday(rows: list[Row], bottom: int) -> list[str]:
    ratios = [over_copy(row, name) for row in rows for name in ("pixfuse", "CV-CUDA") if name in row]
    panel = Panel(150, 450, bottom, min(ratios), max(ratios))
    shapes = [text(12, 48, "Everyday 8-bit jobs", more=' font-weight="bold"'), *panel.axis()]
    shapes += [dot(290, 48), text(299, 48, "pixfuse"), ring(370, 48), text(379, 48, "CV-CUDA")]
    for number, row in enumerate(sorted(rows, key=over_copy, reverse=True)):
        y, x = TOP + (number + 0.5) * (bottom - TOP) / len(rows), panel.x(over_copy(row))
        shapes += [text(12, y, row["name"]), text(144, y, f"{over_copy(row):.1f}", "end", OURS)]
        if "CV-CUDA" in row:
            theirs = panel.x(over_copy(row, "CV-CUDA"))
            shapes += [line(x, y, theirs, y, GRID), ring(theirs, y)]
        shapes.append(dot(x, y))
    return shapes


def draw_sweep(sweep: list[Row], bottom: int) -> list[str]:
    ratios = [over_copy(row) for row in sweep]
    panel = Panel(490, WIDTH - 16, bottom, min(ratios), max(ratios))
    shapes = [text(panel.left, 48, "Every op on 4K images", more=' font-weight="bold"'), *panel.axis()]
    shapes += [dot(720, 48, 2.5), text(727, 48, "one use of an op")]
    shapes += [line(845, 42, 845, 54, INK, 2), text(852, 48, "median")]
    formats = by_format(sweep)
    height = (bottom - TOP) / len(formats)
    for number, (name, rows) in enumerate(formats.items()):
        top = TOP + number * height
        worst = f"worst: {shorten(rows[0]['pipeline'], 32)}, {over_copy(rows[0]):.1f}{TIMES}"
        shapes += [text(panel.left, top + 9, name), text(panel.right, top + 9, worst, "end", FAINT)]
        for rank, row in enumerate(rows):
            y = top + 24 + (height - 36) * (rank * 0.618 % 1)  # The golden ratio keeps neighbours apart.
            shapes.append(dot(panel.x(over_copy(row)), y, 2.5, f'fill="{OURS}" opacity="0.6"'))
        median = panel.x(statistics.median(map(over_copy, rows)))
        shapes.append(line(median, top + 20, median, top + height - 8, INK, 2))
    return shapes


def draw(gpu: str, everyday: list[Row], sweep: list[Row]) -> str:
    bottom = TOP + LINE * max(len(everyday), 20)
    size = f'width="{WIDTH}" height="{bottom + BOTTOM}"'
    title = f"Time on an {gpu}, over that of a copy of as many bytes. Less is better."
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {WIDTH} {bottom + BOTTOM}"'
            ' font-family="sans-serif" font-size="12">',
            f'<rect {size} fill="white"/>',
            text(12, 18, title, more=' font-size="14"'),
            *draw_everyday(everyday, bottom),
            *draw_sweep(sweep, bottom),
            "</svg>\n",
        ]
    )
