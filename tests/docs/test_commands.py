"""Shell commands and pipeline text run, and print and draw what the pages show."""

import doctest
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytest
from pages import NEEDS_GPU, PAGES, ROOT, Example, examples, for_each, shell, spans
from PIL import Image

pytestmark = pytest.mark.usefixtures("in_samples")


def commands_of(block: Example) -> Iterator[Example]:
    """A command takes as many lines as the shell needs."""
    lines = []
    for number, line in enumerate(block.text.splitlines(), block.line):
        lines.append(line)
        text = "\n".join(lines)
        if not line.endswith("\\") and shell('bash -nc "$1"', text).returncode == 0:
            if line.strip() and not text.startswith("#"):
                yield block._replace(line=number + 1 - len(lines), text=text)
            lines = []
    assert not lines, f"{block.place}: the last command does not end"


def commands_in_pipeline_files() -> Iterator[Example]:
    for path in sorted(ROOT.glob("examples/*.pf")):
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if line.startswith("#   pixfuse "):
                yield Example(path, number, line.lstrip("# "))


COMMANDS = [command for block in examples("sh") for command in commands_of(block)]


def files() -> set[tuple[Path, int]]:
    return {(path, path.stat().st_mtime_ns) for path in Path().rglob("*") if path.is_file()}


@for_each([*COMMANDS, *commands_in_pipeline_files()])
def test_a_command_succeeds(example: Example) -> None:
    for word in re.findall(r"\./dev (\w+)", example.text):
        assert f"\n  {word} " in shell('"$1" help', ROOT / "dev").stdout
    if re.search(r"(pixfuse|\./dev) view ", example.text):
        pytest.skip("the example needs a window")
    if not re.search(r"(^|[|&]\s+)(pixfuse|\./dev run) ", example.text):
        pytest.skip("the example builds, installs or tests")
    if re.search(r"ffmpeg|\.(mp4|gif)\b", example.text) and not shutil.which("ffmpeg"):
        pytest.skip("no ffmpeg")

    before = files()
    done = shell(example.text)
    if done.returncode == 1 and "cuda:0 is not usable" in done.stdout:
        pytest.skip(NEEDS_GPU)
    if done.returncode == 1 and " compile " in example.text and "NVRTC" in done.stdout:
        pytest.skip("no NVRTC")
    assert done.returncode == 0, done.stdout
    assert files() != before if re.search(" (run|compile) ", example.text) else done.stdout


@for_each(examples("console"))
def test_a_command_prints_what_is_shown(example: Example) -> None:
    assert example.text.startswith("$ ")
    for turn in re.split(r"^\$ ", example.text, flags=re.MULTILINE)[1:]:
        command, _, shown = turn.partition("\n")
        printed = shell(command).stdout
        assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed


@for_each(examples("pf"))
def test_a_pipeline_runs(example: Example) -> None:
    args = [f"--in={name}=photo.png" for name in re.findall(r"^input (\w+);", example.text, re.MULTILINE)]
    if not re.search(r"\b(generate|shader|testcard)\(", example.text):
        args.append("photo.png")
    done = shell('pixfuse run "$@"', example.text, *args, "-o", "made/{out}.npy")
    assert done.returncode == 0, done.stdout
    assert any(np.ptp(np.load(path)) > 0 for path in Path("made").iterdir())


def drawings() -> Iterator[tuple[str, Path]]:
    """Each picture that a page shows, with the command on that page that ends by writing it."""
    for page in PAGES:
        commands = [command.text for command in COMMANDS if command.page == page]
        commands += [span.content for span in spans(page, "code_inline")]
        for picture in (page.parent / str(span.attrs["src"]) for span in spans(page, "image")):
            wanted = rf"(pixfuse|\./dev) run .* -o {re.escape(picture.name)}\b"
            yield from ((command, picture) for command in commands if re.match(wanted, command))


@pytest.mark.parametrize(
    ("command", "picture"), [pytest.param(*pair, id=pair[1].name) for pair in drawings()]
)
def test_a_picture_is_what_its_command_draws(command: str, picture: Path) -> None:
    done = shell(command)
    assert done.returncode == 0, done.stdout
    with Image.open(picture) as shown, Image.open(picture.name) as drawn:
        # A page may hold a smaller and coarser copy, so the means of large blocks are compared.
        first, second = (np.asarray(it.resize((80, 45), Image.Resampling.BOX), int) for it in (shown, drawn))
    assert np.abs(first - second).max() <= 8
