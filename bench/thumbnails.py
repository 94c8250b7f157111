"""Times pixfuse and vipsthumbnail on a folder of 12-megapixel JPEGs.

    python bench/thumbnails.py [--files 200] [--program PATH]

docs/performance.md has the method.
"""

import argparse
import io
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image

SIZE = (4000, 3000)
SIDE, QUALITY, ROUNDS = 256, 85, 3
CORES = len(os.sched_getaffinity(0))

Contender = Callable[[list[Path], Path], None]


def photograph(seed: int) -> bytes:
    """Noise at every scale, with about the 3 MB that a camera's file has."""
    random = np.random.default_rng(seed)
    picture = np.full((*SIZE[::-1], 3), 128, np.float32)
    for scale, strength, channels in ((500, 0.6, 3), (60, 0.3, 3), (8, 0.2, 1), (2, 0.1, 1)):
        coarse = random.integers(0, 256, (SIZE[1] // scale, SIZE[0] // scale, channels), np.uint8)
        fine = Image.fromarray(coarse.squeeze()).resize(SIZE, Image.Resampling.BICUBIC)
        picture += strength * (np.atleast_3d(np.asarray(fine, np.float32)) - 128)
    file = io.BytesIO()
    Image.fromarray(picture.clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=90)
    return file.getvalue()


def pixfuse(program: str, *options: str) -> Contender:
    def run(files: list[Path], folder: Path) -> None:
        pipeline = f"resize({SIDE}, {SIDE}, fit=inside, filter=lanczos)"
        command = [program, "run", pipeline, "--device", "cpu", "--quality", str(QUALITY), *options]
        subprocess.run([*command, files[0].parent, "-o", folder], check=True)

    return run


def vipsthumbnail(processes: int) -> Contender:
    def run(files: list[Path], folder: Path) -> None:
        command = ["vipsthumbnail", "--size", str(SIDE), "-o", f"{folder}/%s.jpg[Q={QUALITY},strip]"]
        environment = os.environ | {"VIPS_CONCURRENCY": str(CORES // processes)}

        def share(first: int) -> None:
            subprocess.run([*command, *files[first::processes]], check=True, env=environment)

        with ThreadPoolExecutor(processes) as pool:
            list(pool.map(share, range(processes)))

    return run


def error_of(thumbnail: Path, source: Path) -> float:
    """The root mean square, in codes, against Pillow's Lanczos resize of the whole picture."""
    with Image.open(thumbnail) as actual, Image.open(source) as whole:
        expected = whole.resize((SIDE, SIDE * SIZE[1] // SIZE[0]), Image.Resampling.LANCZOS)
        return float(np.sqrt(np.mean((np.asarray(actual, float) - np.asarray(expected)) ** 2)))


def measure(contenders: dict[str, Contender], files: list[Path], folder: Path) -> None:
    seconds: dict[str, list[float]] = {name: [] for name in contenders}
    errors: dict[str, float] = {}
    for _ in range(ROUNDS):
        for name, run in contenders.items():
            folder.mkdir()
            start = time.perf_counter()
            run(files, folder)
            seconds[name].append(time.perf_counter() - start)
            if sorted(os.listdir(folder)) != [file.name for file in files]:
                sys.exit(f"{name} left out some thumbnails")
            errors[name] = error_of(folder / files[-1].name, files[-1])
            shutil.rmtree(folder)
    print(f"{len(files)} files of {files[0].stat().st_size / 1e6:.1f} MB, on {CORES} cores")
    print("| Command | Seconds | Error |\n|---|--:|--:|")
    for name, times in seconds.items():
        print(f"| {name} | {min(times):.2f} | {errors[name]:.1f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=200)
    parser.add_argument("--program", default=str(Path(__file__).parents[1] / "build/release/bin/pixfuse"))
    args = parser.parse_args()
    if shutil.which("vipsthumbnail") is None:
        sys.exit("vipsthumbnail is not installed; Debian has it in libvips-tools")
    contenders = {
        f"pixfuse --shrink-to {2 * SIDE}": pixfuse(args.program, "--shrink-to", str(2 * SIDE)),
        "pixfuse, decoding whole pictures": pixfuse(args.program),
        "vipsthumbnail": vipsthumbnail(1),
        "vipsthumbnail, a process for each core": vipsthumbnail(min(CORES, args.files)),
    }
    with tempfile.TemporaryDirectory() as scratch:
        pictures = [photograph(seed) for seed in range(4)]
        files = [Path(scratch, "photos", f"{i:05}.jpg") for i in range(args.files)]
        files[0].parent.mkdir()
        for i, file in enumerate(files):
            file.write_bytes(pictures[i % len(pictures)])
        measure(contenders, files, Path(scratch, "thumbnails"))


if __name__ == "__main__":
    main()
