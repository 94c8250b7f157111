"""pixfuse run loses no file: not to a slip of the command, a kill or a full disk."""

import os
import resource
import signal
import stat
import subprocess
from pathlib import Path

import pytest
from PIL import Image
from program import PROGRAM, assert_same, call, load, noise, pixfuse, refused, save

PIXELS = noise(50, 70, 3)


@pytest.fixture(autouse=True)
def _with_a_picture(_in_empty_folder):
    save("in.png", PIXELS)


@pytest.mark.parametrize("output", ["in.png", "./", "sub/../in.png", "link.png", "{dir}/{stem}.{ext}"])
def test_an_input_is_replaced_only_with_overwrite(output):
    Path("sub").mkdir()
    Path("link.png").symlink_to("in.png")
    Path("in.png").chmod(0o640)
    assert "give --overwrite" in refused(2, "run", "invert", "in.png", "-o", output)
    assert_same(load("in.png"), PIXELS)
    pixfuse("run", "invert", "in.png", "-o", output, "--overwrite")
    assert_same(load("in.png"), 255 - PIXELS)
    assert stat.S_IMODE(Path("in.png").stat().st_mode) == 0o640
    assert sorted(os.listdir()) == ["in.png", "link.png", "sub"]


def test_further_inputs_and_standard_input_are_inputs_too():
    save("other.png", PIXELS)
    command = ["run", "input old; in | mix(old)", "other.png", "--in", "old=in.png", "-o", "in.png"]
    assert "give --overwrite" in refused(2, *command)
    with Path("in.png").open("rb") as file:
        assert subprocess.run([PROGRAM, "run", "invert", "-", "-o", "in.png"], stdin=file).returncode == 2
    assert_same(load("in.png"), PIXELS)


def test_the_name_of_an_output_cannot_hide_that_it_is_the_input():
    save("out.png", PIXELS)
    assert "give --overwrite" in refused(2, "run", "invert", "out.png", "-o", "{out}.png")


def test_an_output_never_replaces_another_input():
    save("in2.png", PIXELS)
    command = ["run", "", "in.png", "in2.png", "-o", "{stem}2.png", "--overwrite"]
    assert "would replace in2.png" in refused(2, *command)


def test_a_first_page_does_not_replace_all_pages():
    Image.fromarray(PIXELS).save("book.tif", save_all=True, append_images=[Image.fromarray(255 - PIXELS)])
    before = Path("book.tif").read_bytes()
    assert "it has 2 pages" in refused(1, "run", "invert", "book.tif", "-o", "book.tif", "--overwrite")
    assert Path("book.tif").read_bytes() == before


def test_the_first_frames_do_not_replace_all_frames():
    Path("in.raw").write_bytes(bytes(12))
    options = ["--size", "2x2", "--format", "gray", "--frames", "2", "--overwrite"]
    assert "only the frames" in refused(1, "run", "invert", "in.raw", "-o", "in.raw", *options)
    assert Path("in.raw").read_bytes() == bytes(12)


@pytest.mark.parametrize("extension", ["png", "jpg", "tif", "webp", "bmp", "ppm", "pam", "pfm", "npy", "y4m"])
def test_a_disk_that_fills_up_leaves_the_old_file(extension):
    output = Path(f"out.{extension}")
    output.write_text("old")
    result = subprocess.run(
        [PROGRAM, "run", "", "in.png", "-o", output],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
    )
    assert result.returncode == 1
    assert f"{output}: cannot write: File too large" in result.stderr.decode()
    assert output.read_text() == "old"
    assert sorted(os.listdir()) == ["in.png", output.name]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_kill_in_mid_write_leaves_the_old_file(ending):
    Path("out.raw").write_text("old")
    command = [PROGRAM, "run", "invert", "-", "--size", "1000x1000", "--format", "gray", "-o", "out.raw"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as run:
        run.stdin.write(bytes(10_000_000))  # More frames than it holds, so some have been written.
        run.stdin.flush()
        run.send_signal(ending)
        assert run.wait() == -ending
    assert Path("out.raw").read_text() == "old"
    hidden = [] if ending != signal.SIGKILL else [path.name for path in Path().glob(".pixfuse-*.tmp")]
    assert sorted(os.listdir()) == [*hidden, "in.png", "out.raw"]


def test_pipes_and_devices_are_written_directly():
    os.mkfifo("pipe.png")
    with subprocess.Popen([PROGRAM, "run", "invert", "in.png", "-o", "pipe.png", "--skip-existing"]):
        Path("out.png").write_bytes(Path("pipe.png").read_bytes())
    assert_same(load("out.png"), 255 - PIXELS)
    assert Path("pipe.png").is_fifo()
    assert b"No space left" in call("run", "", "in.png", "-o", "/dev/full").stderr
    assert Path("/dev/full").is_char_device()
