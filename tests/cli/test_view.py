"""The viewer, in a real window."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from program import PROGRAM, assert_same, load, noise, refused, run_on_file, save
from window import Screen, Viewer

needs_viewer = pytest.mark.skipif(
    not PROGRAM.with_name("pixfuse-view").exists(), reason="the viewer is not built"
)

PHOTO = noise(160, 321, 3)  # An odd width, so that a pitch has room to matter.
ABOVE_ERRORS = slice(0, 60)


@pytest.fixture(scope="module")
def screen(tmp_path_factory):
    if not PROGRAM.with_name("pixfuse-view").exists():
        pytest.skip("the viewer is not built")
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("no Xvfb or no xdotool")
    screen = Screen(tmp_path_factory.mktemp("screen"))
    yield screen
    screen.close()


@pytest.fixture
def view(screen):
    """Starts a viewer with its text hidden. SDL's software renderer starts much faster than OpenGL."""
    started = []

    def start(*args, renderer="software", stdin=b""):
        started.append(viewer := Viewer(screen, *args, SDL_RENDER_DRIVER=renderer))
        viewer.process.stdin.write(stdin)
        viewer.process.stdin.flush()
        viewer.attach()
        viewer.press("h")
        return viewer

    save("in.png", PHOTO)
    yield start
    for viewer in started:
        if viewer.process.returncode is None:
            viewer.process.kill()
            viewer.process.communicate()


def flat(*color):
    return np.full_like(PHOTO, color)


def paint(red, green, blue):
    """A stage that makes one colour, in codes."""
    return f"matrix(0,0,0,({red})/255, 0,0,0,({green})/255, 0,0,0,({blue})/255)"


def save_by_rename(path, text):
    Path("draft").write_text(text)
    Path("draft").rename(path)


@pytest.mark.parametrize("renderer", ["software", "opengl"])
def test_window_and_screenshot_equal_run(view, renderer):
    pipeline = "param g = 1.0; gamma(g) | gaussian(1)"
    expected = run_on_file(pipeline, "in.png", "--set", "g=2.2")
    Path("pixfuse-0001.png").write_text("older")
    viewer = view(pipeline, "in.png", "--set", "g=2.2", renderer=renderer)
    viewer.wait_for_picture(expected)
    assert re.fullmatch(r"in.png  321x160  cpu  [0-9.]+ ms - pixfuse\n", viewer.title())

    viewer.press("h")
    viewer.wait_for("white text", lambda: (viewer.pixels()[:32, :100] > 240).all(axis=2).sum() > 50)
    viewer.press("s")
    assert viewer.quit()[0] == ""
    assert_same(load("pixfuse-0002.png"), expected)
    assert Path("pixfuse-0001.png").read_text() == "older"


def test_alpha_shows_checks_and_is_saved(view):
    pixels = noise(160, 320, 4)
    pixels[:80, :, 3], pixels[80:, :, 3] = 255, 0
    save("in.png", pixels)
    viewer = view("", "in.png")
    viewer.wait_for_picture(pixels[..., :3], slice(0, 80))
    viewer.wait_for("checks", lambda: set(viewer.pixels()[80:].flat) == {102, 153})
    viewer.press("s")
    viewer.quit("Escape")
    assert_same(load("pixfuse-0001.png"), pixels)


def test_saving_reloads_and_an_error_keeps_the_last_picture(view):
    Path("a.pf").write_text("")
    viewer = view("-f", "a.pf", "in.png")
    viewer.wait_for_picture(PHOTO)
    Path("a.pf").write_text("invert")
    viewer.wait_for_picture(255 - PHOTO)

    save_by_rename("a.pf", "invrt")
    viewer.wait_for("a red band", lambda: (viewer.pixels()[-1, :, 0] > 4 * viewer.pixels()[-1, :, 1]).all())
    viewer.wait_for("the title", lambda: "error" in viewer.title())
    viewer.wait_for_picture(255 - PHOTO, ABOVE_ERRORS)

    save_by_rename("a.pf", "crop(0, 0, 300, 100)")
    viewer.wait_for_picture(PHOTO[:100, :300])
    save("in.png", 255 - PHOTO)
    viewer.wait_for_picture(255 - PHOTO[:100, :300])
    assert viewer.quit()[1].count("a.pf:1:1: unknown op 'invrt'") == 1


def test_files_that_the_pipeline_names_are_watched_before_they_exist(view):
    Path("a.pf").write_text("")
    viewer = view("-f", "a.pf", "in.png")
    save_by_rename("a.pf", "lut('look.cube')")
    viewer.wait_for("an error", lambda: "error" in viewer.title())
    save_by_rename("look.cube", "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n")
    viewer.wait_for_picture(255 - PHOTO)
    Path("look.cube").write_text("LUT_1D_SIZE 2\n0 1 0\n0 1 0\n")
    viewer.wait_for_picture(flat(0, 255, 0))


def test_a_piped_input_outlasts_a_reload(view):
    Path("a.pf").write_text("")
    viewer = view("-f", "a.pf", "-", "--size", "321x160", "--format", "rgb24", stdin=PHOTO.tobytes())
    viewer.wait_for_picture(PHOTO)
    save_by_rename("a.pf", "invert")  # While the pipe is open and empty.
    viewer.wait_for_picture(255 - PHOTO)


def test_keys_change_params(view):
    text = "param r = 10; param g = 0.8; param b = 30; " + paint("r", "100 * g", "b")
    Path("a.pf").write_text(text)
    viewer = view("-f", "a.pf", "in.png")
    for keys, color in [
        ("Up Up", (12, 80, 30)),
        ("Right Down ctrl+Up", (12, 71, 30)),
        ("Tab shift+Up", (12, 71, 40)),
        ("Right BackSpace", (10, 71, 40)),
        ("r", (10, 80, 30)),
        ("Up Left Down Left Up", (11, 90, 29)),
    ]:
        viewer.press(keys)
        viewer.wait_for_picture(flat(*color))
    save_by_rename("a.pf", text.replace("b = 30", "b = 50"))
    viewer.wait_for_picture(flat(11, 90, 50))
    assert viewer.quit()[0] == "--set 'r=11' --set 'g=0.9'\n"


def test_keys_reach_lists_and_bools_and_a_bad_value_is_survived(view):
    viewer = view("param taps = [0, 1, 0]; param on = true; param g = 1; gamma(g)", "in.png")
    viewer.press("Right Right Up Right Down Right Down")
    viewer.wait_for("an error", lambda: "error" in viewer.title())
    viewer.wait_for_picture(PHOTO, ABOVE_ERRORS)
    viewer.press("Up")
    viewer.wait_for_picture(PHOTO)
    assert viewer.quit()[0] == "--set 'taps=[0, 1, 1]' --set 'on=false'\n"


def test_time_passes_pauses_and_steps(view):
    viewer = view(
        "param time = 0; param frame = 0; " + paint("100 * time", "frame", 9), "in.png", "--fps", "20"
    )
    viewer.wait_for("motion", lambda: (viewer.pixels()[-1, -1] > 2).all())
    viewer.press("space r")
    viewer.wait_for_picture(flat(0, 0, 9))
    viewer.press("period period")
    viewer.wait_for_picture(flat(10, 2, 9))
    viewer.wait_for("the title", lambda: "time 0.10  frame 2  paused" in viewer.title())
    viewer.press("space")
    viewer.wait_for("motion", lambda: viewer.pixels()[-1, -1, 1] > 2)


def test_raw_frames_play_in_a_loop(view):
    Path("in.raw").write_bytes(flat(1, 1, 1).tobytes() + flat(2, 2, 2).tobytes())
    pipeline = "param frame = 0; matrix(1,0,0,0, 0,1,0,0, 0,0,0,frame)"
    viewer = view(pipeline, "in.raw", "--size", "321x160", "--format", "rgb24")
    viewer.wait_for_picture(flat(2, 2, 255))
    for keys, color in [("space r", (1, 1, 0)), ("period", (2, 2, 255)), ("period", (1, 1, 0))]:
        viewer.press(keys)
        viewer.wait_for_picture(flat(*color))


def test_a_resized_window_keeps_the_aspect(view):
    viewer = view("", "in.png")
    viewer.screen.xdotool("windowsize", viewer.id, 642, 400)
    viewer.wait_for_picture(np.pad(PHOTO.repeat(2, 0).repeat(2, 1), ((40, 40), (0, 0), (0, 0))))


def test_a_shader_follows_its_file_and_shadertoys_mouse(view):
    shader = "void mainImage(out vec4 c, in vec2 at) { c = vec4(%s, 1); }"
    Path("a.glsl").write_text(shader % "vec3(iMouse.xy, 128.0 + iMouse.z) / 255.0")
    viewer = view('shader("a.glsl", 321, 160)')
    viewer.wait_for_picture(flat(0, 0, 128))
    viewer.point(30, 20, "mousedown", 1)
    viewer.wait_for_picture(flat(30, 139, 158))
    viewer.point(50, 60)
    viewer.wait_for_picture(flat(50, 99, 158))
    viewer.point(50, 60, "mouseup", 1)
    viewer.point(70, 70)
    viewer.wait_for_picture(flat(50, 99, 98))
    save_by_rename("a.glsl", shader % "vec3(iMouse.xy, -iMouse.w) / 255.0")
    viewer.wait_for_picture(flat(50, 99, 139))


def test_the_mouse_counts_pixels_of_the_picture_and_a_click_has_a_frame(view):
    # That frame never ends, which leaves a trace.
    code = "float n = 0; while (mouse[3] > 0 && n >= 0) n += 1; return vec3(mouse[0], mouse[1], n) / 255;"
    viewer = view(f"param mouse = [1, 2, 0, 0]; generate(321, 160) {{ {code} }}", "--max-steps", "10")
    viewer.screen.xdotool("windowsize", viewer.id, 642, 400)
    viewer.wait_for("the larger picture", lambda: viewer.pixels()[-41, -1].tolist() == [1, 2, 0])
    viewer.point(200, 100, "click", 1)
    viewer.wait_for("the click", lambda: viewer.pixels()[200, 0].tolist() == [100, 30, 0])
    assert viewer.quit()[1].count("max_steps") == 1


def test_a_run_out_of_steps_keeps_the_last_picture(view):
    code = "float n = 0; while (n < rounds) n += 1; return vec3(n / 255);"
    viewer = view(f"param rounds = 12; generate(321, 160) {{ {code} }}", "--max-steps", "15")
    viewer.wait_for_picture(flat(12, 12, 12))
    viewer.press("shift+Up")
    viewer.wait_for("an error", lambda: "error" in viewer.title())
    viewer.press("s")
    viewer.quit()
    assert_same(load("pixfuse-0001.png"), flat(12, 12, 12))


@needs_viewer
@pytest.mark.parametrize(
    ("status", "command", "words"),
    [
        (1, "gray in.png", "there is no display"),
        (2, "grey2 in.png", "unknown op"),
        (2, "gray", "needs an input"),
        (2, "gray in.png in.png", "takes one input"),
        (2, "gray in.png --set g=1", "no param 'g'"),
        (1, "gray lost.png", "lost.png"),
        (1, "gray batch.npy", "batch of 2 images"),
    ],
)
def test_refusals(status, command, words):
    save("in.png", PHOTO)
    np.save("batch.npy", noise(2, 4, 4, 3))
    assert words in refused(
        status, "view", *command.split(), DISPLAY="", WAYLAND_DISPLAY="", SDL_VIDEODRIVER=""
    )


def test_the_program_needs_neither_sdl_nor_the_viewer():
    libraries = subprocess.run(["ldd", PROGRAM], capture_output=True, text=True, check=True).stdout
    assert "libc.so" in libraries
    assert not re.search("SDL|X11|fontconfig", libraries)

    shutil.copy(PROGRAM, "pixfuse")
    result = subprocess.run(["./pixfuse", "view", "testcard(8, 8)"], capture_output=True, text=True)
    assert result.returncode == 1
    assert "pixfuse-view, is not installed" in result.stderr
