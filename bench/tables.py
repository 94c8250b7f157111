"""Writes the manual's tables of figures and the chart, from the files in bench/results.

    python bench/tables.py [--check]

It fills in what lies between `<!-- figures: NAME -->` and `<!-- end of figures -->` on each page. NAME is
one of the functions in BLOCKS, or an entry of recorded.json.
"""

import argparse
import json
import math
import re
import statistics
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import chart
from chart import TIMES, Row, over_copy

ROOT = Path(__file__).absolute().parents[1]
RESULTS = ROOT / "bench/results"
MARKED = re.compile(r"(<!-- figures: (\S+) -->\n).*?(<!-- end of figures -->)", re.DOTALL)

HEADLINES = {
    "matrix-1080p": "Colour matrix, 1080p",
    "pyrdown-8192": "`pyrdown`, 8192x8192 f32",
    "blur": "5x5 blur, 4K",
    "grade": "Matrix, gamma, grey and `pyrdown`, 4K",
    "detect": "NV12 1080p to a detector's tensor",
    "classify": "RGB 1080p to a classifier's tensor",
}
PIXEL_CODE = ("invert", "map-invert", "raytracer", "mandelbrot")
WORST_ROWS = 20
# The families of the CPU's sweep that are not timed beside OpenCV.
OTHER_PEERS = {"Antialiased": "pic-scale or fast_image_resize", "Pillow": "Pillow"}


def load(name: str) -> Any:
    return json.loads((RESULTS / f"{name}.json").read_text())


def figure(number: float | None) -> str:
    """Three digits, and nothing for a contender that did not run."""
    if number is None:
        return ""
    return f"{number:,.{max(2 - math.floor(math.log10(float(f'{number:.3g}'))), 0)}f}"


def ours(number: float) -> str:
    return f"**{figure(number)}**"


def ratio(time: float | None, other: float | None) -> str:
    if time is None or other is None:
        return ""
    return figure(time / other) if time > other else f"{time / other:.2f}"


def code(pipeline: str) -> str:
    return f"`{chart.shorten(pipeline, 48)}`"


def table(caption: str, columns: Sequence[str], rows: Iterable[Sequence[str]], words: int = 1) -> str:
    """The first `words` columns hold words, and the others numbers."""
    head, *body = ("| " + " | ".join(it.replace("|", r"\|") for it in row) + " |" for row in (columns, *rows))
    rule = "|" + "---|" * words + "--:|" * (len(columns) - words)
    return "\n".join([caption, "", head, rule, *body]).lstrip()


def gpu_name(results: str) -> str:
    return str(load(results)["description"].split(",")[0])


def gpu_times() -> dict[str, dict[str, float]]:
    """By row and contender, without those whose result was wrong."""
    return {
        row["name"]: {
            name: it["microseconds"] for name, it in row["contenders"].items() if "problem" not in it
        }
        for row in load("gpu")["rows"]
    }


def cpu_name(machine: dict[str, Any]) -> str:
    vectors = "AVX-512" if machine["vectors"].startswith("AVX3") else machine["vectors"]
    return f"{machine['cpu']} with {vectors}"


def cpu_times() -> dict[str, dict[str, float]]:
    return {row["name"]: row["milliseconds"] for row in load("cpu")["rows"]}


def headlines() -> str:
    on_gpu, on_cpu, machine = gpu_times(), cpu_times(), load("cpu")["machine"]
    model = gpu_name("gpu").split()[1]
    columns = [
        "Job",
        f"{model}, µs",
        "A copy",
        "NPP",
        f"{machine['threads']} cores, ms",
        f"OpenCV {machine['OpenCV']}",
    ]
    rows = []
    for name, words in HEADLINES.items():
        cells = [ours(on_gpu[name]["pixfuse"]), *(figure(on_gpu[name].get(it)) for it in ("copy", "npp"))]
        rows.append([words, *cells, ours(on_cpu[name]["pixfuse"]), figure(on_cpu[name].get("OpenCV"))])
    return table("", columns, rows)


def cpu_sweeps() -> dict[str, list[dict[str, Any]]]:
    """The rows of each cpu_sweep*.json, with their ratios, by the words for their machine and peers."""
    sweeps = {}
    for path in sorted(RESULTS.glob("cpu_sweep*.json")):
        results = load(path.stem)
        machine = results["machine"]
        rows = [dict(zip(results["columns"], row, strict=True)) for row in results["rows"]]
        words = (
            f"The machine is an {cpu_name(machine)}. The peers are OpenCV {machine['OpenCV']},\n"
            f"pic-scale {machine['pic-scale']}, cykooz.resizer {machine['cykooz.resizer']} "
            f"and Pillow {machine['Pillow']}."
        )
        sweeps[words] = [row | {"ratio": row["pixfuse"] / row["peer"]} for row in rows]
    return sweeps


def beside_opencv(rows: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    return [row for row in rows if row["family"] not in OTHER_PEERS]


def ratios_by(rows: Iterable[dict[str, Any]], *keys: str) -> dict[tuple[Any, ...], list[float]]:
    groups: dict[tuple[Any, ...], list[float]] = {}
    for row in rows:
        groups.setdefault(tuple(row[key] for key in keys), []).append(row["ratio"])
    return groups


def headline_sweep() -> list[dict[str, Any]]:
    """The first machine's calls at 1080p, on one thread."""
    rows = next(iter(cpu_sweeps().values()))
    return [row for row in rows if row["size"] == "1920x1080" and row["threads"] == 1]


def behind_opencv() -> str:
    rows = beside_opencv(headline_sweep())
    plain = [row["ratio"] for row in rows if row["format"] != "rgba"]
    weighed = [row["ratio"] for row in rows if row["format"] == "rgba"]
    mean = statistics.geometric_mean
    return (
        f"On one core, [{len(plain)} single calls](docs/performance.md#single-8-bit-calls) on grey and RGB "
        f"at 1080p take {mean(plain):.2f} of OpenCV's time on average,\nand {max(plain):.1f} times at worst. "
        f"On RGBA, where pixfuse weighs colour by alpha and OpenCV does not, that is {mean(weighed):.2f} "
        f"and {max(weighed):.0f}."
    )


def cpu_spread() -> str:
    columns = [
        "Size",
        "Format",
        "Threads",
        "Calls",
        "Geometric mean",
        "Best",
        "Median",
        "90th percentile",
        "Worst",
    ]
    tables = []
    for words, rows in cpu_sweeps().items():
        lines = []
        for key, ratios in ratios_by(beside_opencv(rows), "size", "format", "threads").items():
            deciles = statistics.quantiles(ratios, n=10, method="inclusive")
            spread = (statistics.geometric_mean(ratios), min(ratios), deciles[4], deciles[8], max(ratios))
            lines.append([*map(str, key), str(len(ratios)), *(ratio(it, 1) for it in spread)])
        tables.append(table(f"These are times over OpenCV's. {words}", columns, lines, 2))
    return "\n\n".join(tables)


def cpu_families() -> str:
    groups = ratios_by(headline_sweep(), "family", "format")
    families, formats = (dict.fromkeys(it) for it in zip(*groups, strict=True))
    rows = [
        [
            family,
            OTHER_PEERS.get(family, "OpenCV"),
            *(
                ratio(statistics.geometric_mean(groups[family, it]), 1) if (family, it) in groups else ""
                for it in formats
            ),
        ]
        for family in sorted(families, key=OTHER_PEERS.__contains__)
    ]
    caption = (
        "These are geometric means of the time over the peer's, at 1080p on one thread of the first machine."
    )
    return table(caption, ["Family", "Peer", *formats], rows, 2)


def cpu_worst() -> str:
    worst = sorted(headline_sweep(), key=lambda row: -row["ratio"])[:WORST_ROWS]
    rows = [
        [
            f"`{row['name']}`",
            row["format"],
            figure(row["pixfuse"]),
            figure(row["peer"]),
            ratio(row["ratio"], 1),
        ]
        for row in worst
    ]
    return table("", ["Call", "Format", "pixfuse, µs", "Peer", "Ratio"], rows, 2)


def gpu() -> str:
    description = load("gpu")["description"]
    rows = [
        [
            name,
            ours(times["pixfuse"]),
            *(figure(times.get(it)) for it in ("copy", "naive", "hand", "npp")),
            ratio(times["pixfuse"], times["copy"]),
        ]
        for name, times in gpu_times().items()
        if name not in PIXEL_CODE and not re.search("-odd-|-stray-", name)
    ]
    caption = f"These are microseconds on an {gpu_name('gpu')}, with {description.split(', ')[-1]}."
    return table(caption, ["Row", "pixfuse", "Copy", "Naive", "Hand", "NPP", f"{TIMES} copy"], rows)


def misaligned() -> str:
    ratios = {row["name"]: row["over_baseline"] for row in load("gpu")["rows"]}
    names = [name.removesuffix("-odd-pitch") for name in ratios if name.endswith("-odd-pitch")]
    rows = [[name, *(f"{ratios[f'{name}-odd-{it}']:.2f}" for it in ("pitch", "crop"))] for name in names]
    return table("", ["Row", "Odd pitch", "Odd crop"], rows)


def pixel_code() -> str:
    times = gpu_times()
    beside = {"map-invert": ("The op `invert`", times["invert"]["pixfuse"])}
    beside |= {name: ("The same arithmetic in CUDA", times[name]["hand"]) for name in PIXEL_CODE[2:]}
    rows = [
        [name, words, ours(times[name]["pixfuse"]), figure(other), ratio(times[name]["pixfuse"], other)]
        for name, (words, other) in beside.items()
    ]
    return table("", ["Row", "Beside", "pixfuse, µs", "The other", "Ratio"], rows, words=2)


def stray_double() -> str:
    times = gpu_times()
    names = [name for name in times if f"{name}-stray-double" in times]
    rows = [[name, ratio(times[f"{name}-stray-double"]["hand"], times[name]["hand"])] for name in names]
    columns = ["Hand-written kernel", f"Time with doubles over time with floats, on an {gpu_name('gpu')}"]
    return table("", columns, rows)


def first_use() -> str:
    rows = [row for row in load("host") if re.match("starting|loading|first use", row["name"])]
    cells = [[row["name"][0].upper() + row["name"][1:], figure(row["pixfuse"] / 1000)] for row in rows]
    return table("", ["Step", "Milliseconds"], cells)


def host_frames() -> str:
    rows = [row for row in load("host") if not re.match("starting|loading|first use", row["name"])]
    cells = [[row["name"].capitalize(), figure(row["pixfuse"]), figure(row["by_hand"])] for row in rows]
    return table("", ["Microseconds", "pixfuse", "By hand"], cells)


def everyday() -> str:
    rows = load("everyday")["rows"]
    cells = [
        [
            *(row["name"], row["input"], code(row["pipeline"]), ours(row["pixfuse"])),
            *(figure(it) for it in (row["copy"], over_copy(row), row.get("CV-CUDA"), row["host"])),
            f"{row['first_use_ms']:,.0f}",
        ]
        for row in rows
    ]
    shared = [row for row in rows if "CV-CUDA" in row]
    slower = [row["name"] for row in shared if row["pixfuse"] > row["CV-CUDA"]]
    caption = (
        f"These are microseconds on an {gpu_name('everyday')}. The geometric mean is "
        f"{statistics.geometric_mean(map(over_copy, rows)):.2f} times a copy.\n"
        f"Of the {len(shared)} jobs that CV-CUDA ran too, it is faster on {', '.join(slower) or 'none'}."
    )
    columns = [
        "Job",
        "Input",
        "Pipeline",
        "pixfuse",
        "Copy",
        f"{TIMES} copy",
        "CV-CUDA",
        "Host",
        "First use, ms",
    ]
    return table(caption, columns, cells, words=3)


def sweep_spread() -> str:
    cells = []
    for name, rows in chart.by_format(load("sweep")["rows"]).items():
        ratios = sorted(map(over_copy, rows))
        ranked = [ratios[max(math.ceil(share * len(ratios)) - 1, 0)] for share in (0, 0.75, 0.9, 1)]
        ranked.insert(1, statistics.median(ratios))
        cells.append([name, str(len(rows)), *(ratio(it, 1) for it in ranked)])
    caption = f"These are times over a copy's, on an {gpu_name('sweep')}."
    columns = ["Format", "Rows", "Best", "Median", "75th percentile", "90th percentile", "Worst"]
    return table(caption, columns, cells)


def sweep_worst() -> str:
    rows: list[Row] = sorted(load("sweep")["rows"], key=over_copy, reverse=True)[:WORST_ROWS]
    cells = [
        [code(row["pipeline"]), row["format"], *map(figure, (row["pixfuse"], row["copy"], over_copy(row)))]
        for row in rows
    ]
    return table("", ["Pipeline", "Format", "pixfuse, µs", "Copy", f"{TIMES} copy"], cells, words=2)


def jpeg_headline() -> str:
    results = load("jpeg")
    small = results["rows"][0]
    rate = {name: 1000 * small["files"] / took for name, took in small["milliseconds"].items()}
    return (
        f"From small JPEGs' bytes to a classifier's batch, an {results['description'].split()[1]} makes "
        f"{round(rate['pixfuse'], -3):,.0f} images a second, with Pillow's exact pixels.\n"
        f"Its hardware decoders alone make {round(rate['nvJPEG'], -3):,.0f}."
    )


def jpeg() -> str:
    contenders = ("pixfuse", "nvJPEG", "torchvision", "pixfuse on the CPU")
    rows = [
        [
            f"{row['files']} of {row['bytes'] / row['files'] / 1000:,.0f} kB",
            *(f"{1000 * row['files'] / row['milliseconds'][it]:,.0f}" for it in contenders),
        ]
        for row in load("jpeg")["rows"]
    ]
    caption = (
        f"These are images a second on an {load('jpeg')['description'].removeprefix('NVIDIA ')}, "
        f"with {load('jpeg')['threads']} threads of the host."
    )
    return table(caption, ["Files", *contenders], rows)


def cpu() -> str:
    machine, peers = load("cpu")["machine"], ("OpenCV", "libvips", "Pillow")
    rows = [
        [
            name,
            ours(times["pixfuse"]),
            *(figure(times.get(it)) for it in ("copy", *peers)),
            ratio(times["pixfuse"], min((times[it] for it in peers if it in times), default=None)),
        ]
        for name, times in cpu_times().items()
    ]
    caption = (
        f"These are milliseconds on {machine['threads']} cores of an {cpu_name(machine)}, beside "
        f"OpenCV {machine['OpenCV']}, libvips {machine['libvips']} and Pillow {machine['Pillow']}."
    )
    return table(caption, ["Row", "pixfuse", "Copy", *peers, "Over the quickest peer"], rows)


def reductions() -> str:
    rows = [
        [
            row["input"],
            code(row["pipeline"]),
            ours(row["pixfuse"]),
            figure(row["copy"]),
            ratio(row["pixfuse"], row["copy"]),
            figure(row.get("CV-CUDA")),
        ]
        for row in load("reductions")["rows"]
    ]
    columns = ["Input", "Pipeline", "pixfuse", "Copy", TIMES + " copy", "CV-CUDA"]
    return table(f"These are microseconds on an {gpu_name('reductions')}.", columns, rows, 2)


def bands() -> str:
    results = load("bands")
    for_a_byte = {(it["layout"], it["channels"]): it["pixfuse"] / it["bytes"] for it in results["rows"]}
    rows = [
        [
            row["layout"],
            str(row["channels"]),
            ours(row["pixfuse"]),
            figure(row["copy"]),
            ratio(row["pixfuse"] / row["bytes"], for_a_byte[row["layout"], 3]),
        ]
        for row in results["rows"]
    ]
    caption = f"These are microseconds on an {gpu_name('bands')}, for `{results['pipeline']}`."
    return table(caption, ["Layout", "Channels", "pixfuse", "Copy", "For a byte, over 3 channels"], rows)


def processors() -> str:
    on_cpu, on_gpu = load("models_cpu"), load("models_gpu")
    rows = [
        [pair[0]["name"], *(cell for it in pair for cell in (ours(it["pixfuse"]), figure(it["peer"])))]
        for pair in zip(on_cpu["processors"], on_gpu["processors"], strict=True)
    ]
    caption = (
        f"These are milliseconds beside transformers {on_gpu['transformers']} "
        f"on an {gpu_name('models_gpu')}, and beside {on_cpu['transformers']} on one core of the CPU."
    )
    return table(caption, ["Model", "pixfuse, CPU", "transformers", "pixfuse, GPU", "transformers"], rows)


def augmentation() -> str:
    rows = [
        [
            row["name"],
            device,
            *(f"{1000 * row['images'] / row[it]:,.0f}" if it in row else "" for it in ("pixfuse", "peer")),
        ]
        for results, device in (("models_cpu", "One core"), ("models_gpu", gpu_name("models_gpu")))
        for row in load(results)["training"]
    ]
    return table("These are images a second.", ["From", "On", "pixfuse", "timm"], rows, 2)


def own_kernel() -> str:
    took = load("own_kernel")["steps"]
    names = {
        "start": "The two kernels",
        "function": "1. The function in pixfuse",
        "floats": "2. Without doubles",
        "fused": "3. Fused",
        "start with floats": "For comparison: the two kernels without doubles",
        "copy": "For comparison: a copy of as many bytes",
    }
    rows = [[name, figure(took[key])] for key, name in names.items()]
    return table(f"These are microseconds on an {gpu_name('own_kernel')}.", ["Step", "Time"], rows)


def function_beside_op() -> str:
    results = load("own_kernel")
    rows = [
        [code(text), figure(it["op"]), figure(it["function"]), ratio(it["function"], it["op"])]
        for text in ("matrix", "matrix | pyrdown")
        for it in [results[text]]
    ]
    caption = "These are microseconds from the same run. Each is one kernel."
    return table(caption, ["Pipeline", "With the op", "With a function", "Ratio"], rows)


def first_frame() -> str:
    return (
        f"On an {gpu_name('own_kernel')} with CUDA started, loading that file and running "
        f"the first 1080p frame take {figure(load('own_kernel')['first_frame_ms'])} ms.\n"
        "That is the median of five processes, without NVRTC or a cache, from `python bench/own_kernel.py`."
    )


BLOCKS: list[Callable[[], str]] = [
    *(
        headlines,
        jpeg_headline,
        behind_opencv,
        gpu,
        misaligned,
        pixel_code,
        stray_double,
        first_use,
        host_frames,
    ),
    *(everyday, sweep_spread, sweep_worst, jpeg, cpu, cpu_spread, cpu_families, cpu_worst),
    *(reductions, bands, processors, augmentation, own_kernel, function_beside_op, first_frame),
]


def block(name: str) -> str:
    for function in BLOCKS:
        if function.__name__ == name:
            return function()
    entry = load("recorded")[name]
    return table(
        f"{entry['method']}\n{entry['hardware']}", entry["columns"], entry["rows"], entry.get("words", 1)
    )


def fill(marked: re.Match[str]) -> str:
    opening, name, closing = marked.groups()
    return f"{opening}\n{block(name)}\n\n{closing}"


def files() -> dict[Path, str]:
    """What each should hold."""
    pages = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    texts = {page: MARKED.sub(fill, page.read_text("utf-8")) for page in pages}
    gpus = " and an ".join(dict.fromkeys(map(gpu_name, ("everyday", "sweep"))))
    picture = chart.draw(gpus, load("everyday")["rows"], load("sweep")["rows"])
    return texts | {ROOT / "docs/images/speed.svg": picture}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--check", action="store_true", help="write nothing, and fail if a file is out of date"
    )
    checks = parser.parse_args().check
    stale = {path: text for path, text in files().items() if path.read_text("utf-8") != text}
    if checks and stale:
        names = ", ".join(str(path.relative_to(ROOT)) for path in stale)
        sys.exit(f"{names}: the figures are not those in bench/results; run python3 bench/tables.py")
    for path, text in stale.items():
        path.write_text(text, "utf-8")
        print(f"wrote {path.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
