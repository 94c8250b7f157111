"""pixfuse run on folders and on many files at once."""

import os
import pty
import subprocess
from pathlib import Path

import numpy as np
import pytest
from program import PROGRAM, assert_same, call, load, noise, peak_kilobytes, pixfuse, refused, save

PIXELS = noise(5, 7, 3)

two_cores = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core")


def run(*args, status=0):
    """The lines on standard error, in an order that threads cannot change."""
    result = call("run", *args)
    assert result.returncode == status, result.stderr.decode()
    return sorted(line.removeprefix("pixfuse: ") for line in result.stderr.decode().splitlines())


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in Path(folder).rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("out/", ["out/a.png", "out/b.1.png"]),
        ("{dir}/{stem}-neg.{ext}", ["a-neg.png", "sub/b.1-neg.png"]),
        ("new/{dir}/{stem}.PNG", ["new/a.PNG", "new/sub/b.1.PNG"]),
        ("{{{stem}}}{{frame}}.png", ["{a}{frame}.png", "{b.1}{frame}.png"]),
    ],
)
def test_outputs_are_named_after_inputs(output, expected):
    save("a.png", PIXELS)
    save("sub/b.1.png", PIXELS[:2])
    pixfuse("run", "invert", "a.png", "sub/b.1.png", "-o", output)
    assert_same(load(expected[0]), 255 - PIXELS)
    assert_same(load(expected[1]), 255 - PIXELS[:2])


@pytest.mark.parametrize("output", ["out/", "out/{stem}.{ext}"])
def test_names_stay_text(output):
    names = ["%s {} {{x}}.png", "{frame}.png", "{out}.png", "{stem}.png", "é 图.png", "\udcff.png"]
    for name in names:
        save(f"{{dir}} фото/{name}", PIXELS)
    pixfuse("run", "invert", "{dir} фото", "-o", output)
    assert files_in("out") == sorted(names)
    assert_same(load("out/{stem}.png"), 255 - PIXELS)


def test_a_tree_is_mirrored_and_each_file_gets_its_own_result():
    pictures = {f"{i % 3}/{i % 2}/{i}.png": noise(20 + i, 90 - i, 3) for i in range(40)}
    for name, pixels in pictures.items():
        save(f"in/{name}", pixels)
    save("dim.png", np.full((1, 1, 3), 255, "u1"))
    pipeline = "input dim; in | map(sample(dim, vec2(0)) - p) | flip"
    pixfuse("run", pipeline, "in", "--recursive", "--in", "dim=dim.png", "-o", "out/")
    assert files_in("out") == sorted(pictures)
    for name, pixels in pictures.items():
        assert_same(load(f"out/{name}"), 255 - pixels[:, ::-1])


def test_what_is_no_image_is_skipped_with_a_note():
    for name in ("a.png", "sub/b.png", ".hidden.png", "scan.png"):
        save(f"in/{name}", PIXELS)
    Path("in/scan.png").rename("in/scan")
    Path("in/a.xmp").write_text("It would share a.png's output.")
    Path("in/cat.mov").write_bytes(b"\0\0\0\x14ftypqt  " + bytes(40))
    Path("in/lock").touch()
    os.mkfifo("in/pipe.png")
    assert run("invert", "in", "-o", "out/{stem}.png") == [
        "note: in/.hidden.png: skipped, as it is hidden",
        "note: in/a.xmp: skipped, as it is text",
        "note: in/cat.mov: skipped, as it is a video, and this run writes pictures",
        "note: in/lock: skipped, as it is empty",
        "note: in/pipe.png: skipped, as it is a pipe, a socket or a device",
        "note: in/sub: skipped, as it is a folder; --recursive takes it in",
    ]
    assert files_in("out") == ["a.png", "scan.png"]
    assert run("", "in/a.png", "in/a.xmp", "-o", "more/") == ["note: in/a.xmp: skipped, as it is text"]


@pytest.mark.parametrize(
    ("name", "head", "kind"),
    [
        ("IMG_1.JXL", b"\xff\x0a", "a JPEG XL file"),
        ("IMG_1", b"qoif", "a QOI file"),
        ("IMG_1.dat", b"8BPS", "a Photoshop file"),
        ("IMG_1.tga", b"\0\0\2", "a TGA file"),
        ("IMG_1.NEF", b"MM\0*", "a camera's raw file"),
    ],
)
def test_a_picture_that_is_not_read_fails_and_leaves_its_twin_alone(name, head, kind):
    Path("in").mkdir()
    Path("in", name).write_bytes(head + bytes(40))
    (message,) = run("", "in", "-o", "out/{stem}.png", status=1)
    assert message.startswith(f"in/{name}: this is {kind}, which is not read")
    save("in/IMG_1.JPG", PIXELS)
    save("in/IMG_2.JPG", PIXELS)
    Path("in/IMG_2.JPG").rename("in/IMG_2.HEIC")
    for inputs in (["in"], Path("in").iterdir()):
        assert run("", *inputs, "-o", "out/{stem}.png", status=1) == ["1 of 3 inputs failed", message]
    assert files_in("out") == ["IMG_1.png", "IMG_2.png"]


def test_without_any_image_it_fails():
    Path("in").mkdir()
    assert "there is no image in in" in refused(1, "run", "", "in", "-o", "out/")
    Path("in/notes.txt").write_text("hello")
    assert "this is text" in refused(1, "run", "", "in/notes.txt", "-o", "out/")


def test_a_walk_follows_no_link_and_leaves_out_its_own_outputs():
    save("in/a.png", PIXELS)
    Path("in/loop").symlink_to(".")
    for _ in range(2):
        notes = run("invert", "in", "-r", "-o", "in/negatives/")
    assert notes == [
        "note: in/loop: skipped, as it is a link to a folder",
        "note: in/negatives: skipped, as it is where the outputs go",
    ]
    assert os.listdir("in/negatives") == ["a.png"]


def test_bad_files_are_reported_and_the_rest_go_on():
    save("in/a.png", PIXELS)
    save("in/z.png", PIXELS)
    Path("in/cut.png").write_bytes(Path("in/a.png").read_bytes()[:-20])
    Path("in/empty.jpg").touch()
    Path("in/gone.png").symlink_to("nowhere.png")
    Path("in/page.jpg").write_text("<html>Not found</html>")
    lines = run("invert", "in", "-o", "out/", status=1)
    names = [line.split(":")[0] for line in lines]
    assert names == ["4 of 6 inputs failed", "in/cut.png", "in/empty.jpg", "in/gone.png", "in/page.jpg"]
    assert files_in("out") == ["a.png", "z.png"]


@pytest.mark.parametrize("output", ["out/", "out/{stem}.{ext}", "{dir}/{stem}-neg.png", "{stem}-{out}.png"])
def test_skip_existing_resumes(output):
    save("in/a.png", PIXELS)
    run("invert", "in", "-o", output)
    (first,) = set(Path().rglob("*.png")) - {Path("in/a.png")}
    save(first, PIXELS[:1])
    save("in/b.png", PIXELS)
    save("in/c.png", PIXELS)
    first.with_name(first.name.replace("a", "c")).touch()
    assert "note: 1 of 3 skipped, as the output exists" in run(
        "invert", "in", "-o", output, "--skip-existing"
    )
    assert_same(load(first), PIXELS[:1])
    for letter in "bc":
        assert_same(load(first.with_name(first.name.replace("a", letter))), 255 - PIXELS)
    assert len(list(Path().rglob("*.png"))) == 6


def test_skip_existing_resumes_an_animation():
    save("1.png", PIXELS)
    pipeline = "param frame = 0; generate(2, 2) { return frame / 255.0; }"
    pixfuse("run", pipeline, "--frames", "3", "-o", "{frame}.png", "--skip-existing")
    assert_same(load("1.png"), PIXELS)
    assert_same(load("2.png"), np.full((2, 2), 2, "u1"))


@pytest.mark.parametrize("output", ["one.png", "out/", "{stem}.jpg", "{dir}/../{stem}.npy", "-"])
@pytest.mark.parametrize("inputs", [["x/a.png", "y/a.png"], ["x", "y"]])
def test_two_inputs_to_one_output_are_refused_before_any_work(inputs, output):
    save("x/a.png", PIXELS)
    save("y/a.png", PIXELS)
    assert "x/a.png and y/a.png would both" in refused(2, "run", "", *inputs, "-o", output)


@two_cores
def test_files_are_done_side_by_side():
    save("picture.png", PIXELS)
    os.mkfifo("a.png")
    os.mkfifo("b.png")
    with subprocess.Popen([PROGRAM, "run", "invert", "a.png", "b.png", "-o", "out/"]) as batch:
        try:  # One after another, it would wait on a.png for ever.
            subprocess.run("cat picture.png > b.png; cat picture.png > a.png", shell=True, timeout=60)
        except subprocess.TimeoutExpired:
            batch.kill()
    assert files_in("out") == ["a.png", "b.png"]


@two_cores
@pytest.mark.skipif("PIXFUSE_SANITIZED" in os.environ, reason="sanitizers keep freed memory")
def test_the_memory_cap_holds_files_back():
    def peak(*args):
        return peak_kilobytes("run", "flip", *args, "-o", "out/")

    for name in "abcd":
        save(f"in/{name}.jpg", np.zeros((6000, 6000), "u1"))
    assert peak("in", "--memory", "20M") < 1.3 * peak("in/a.jpg")
    assert len(files_in("out")) == 4


def test_a_terminal_shows_a_bar_below_the_messages():
    for name in "abc":
        save(f"in/{name}.png", PIXELS)
    Path("in/d.png").touch()
    ours, theirs = pty.openpty()
    subprocess.run([PROGRAM, "run", "", "in", "-o", "out/"], stderr=theirs)
    os.close(theirs)
    lines = [line.split("\r\033[K")[-1] for line in os.read(ours, 4096).decode().split("\r\n")]
    os.close(ours)
    assert lines[0] == "pixfuse: in/d.png: the file is empty"
    assert lines[1].startswith("pixfuse: [################] file 4 of 4, ")
    assert lines[2:] == ["pixfuse: 1 of 4 inputs failed", ""]
