"""Draws the README's chart from the benchmarks' results.

    python bench/chart.py bench/results/gpu.json bench/results/cpu.json docs/images/speed.svg

It needs matplotlib.
"""

import json
import sys
from pathlib import Path
from typing import Any, TypeAlias

import matplotlib
from matplotlib.figure import Figure

Times: TypeAlias = dict[str, dict[str, float]]  # By row, and then by contender.

LABELS = {
    "matrix-1080p": "Colour matrix, 1080p",
    "negate": "Negate, 19M integers",
    "gray-4k": "Grey, 4K",
    "pack": "Floats to BGRA, 1080p",
    "pyrdown-8192": "pyrdown, 8192² floats",
    "blur": "5x5 blur, 4K",
    "grade": "Matrix, gamma, grey, pyrdown",
    "detect": "NV12 to a detector's tensor",
    "classify": "RGB to a classifier's tensor",
}
INK, BAR, FAINT = "#24292f", "#2f6fde", "#8c959f"


def draw_panel(axes: Any, title: str, times: Times, peers: list[str]) -> None:
    """A bar is the time of the quickest of the peers, over pixfuse's, on a logarithmic scale."""
    gains, notes = [], []
    for row in LABELS:
        peer = min((name for name in peers if name in times[row]), key=times[row].__getitem__)
        gains.append(times[row][peer] / times[row]["pixfuse"])
        notes.append(f"{gains[-1]:.1f}\N{MULTIPLICATION SIGN}" + (f" {peer}" if peer != peers[0] else ""))
    bars = axes.barh(list(LABELS.values()), [gain - 1 for gain in gains], left=1, color=BAR, height=0.62)
    axes.bar_label(bars, notes, padding=3)
    axes.axvline(1, color=FAINT, linewidth=1)
    axes.set_title(title, loc="left", fontsize="medium", fontweight="bold")
    axes.set(xscale="log", xlim=(min(1, *gains) / 1.05, 150))
    axes.set_xticks([1, 10, 100], ["1", "10", "100"])
    axes.tick_params(which="both", length=0)
    axes.spines[:].set_visible(False)


def main(gpu_file: str, cpu_file: str, picture: str) -> None:
    gpu, cpu = (json.loads(Path(file).read_text()) for file in (gpu_file, cpu_file))
    gpu_times = {
        row["name"]: {name: score["microseconds"] for name, score in row["contenders"].items()}
        for row in gpu["rows"]
    }
    cpu_times = {row["name"]: row["milliseconds"] for row in cpu["rows"]}

    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "", "text.color": INK})
    figure = Figure(figsize=(9.5, 3.4), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    draw_panel(left, "On an H100, times as fast as NPP", gpu_times, ["npp"])
    title = f"On {cpu['machine']['threads']} cores, times as fast as OpenCV"
    draw_panel(right, title, cpu_times, ["OpenCV", "libvips", "Pillow"])
    left.invert_yaxis()
    figure.savefig(picture, metadata={"Date": None})


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
