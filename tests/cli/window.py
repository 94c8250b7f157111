"""Runs the viewer on an X server of its own, looks at the screen, and works the keys and the mouse."""

import os
import struct
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
from PIL import Image
from program import PROGRAM, Array

T = TypeVar("T")


def wait_for(what: str, probe: Callable[[], T]) -> T:
    """The probe's first true value. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + 120
    while not (value := probe()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


class Screen:
    def __init__(self, folder: Path) -> None:
        options = "-displayfd 1 -screen 0 800x600x24 -nocursor -noreset -nolisten tcp"
        self.server = subprocess.Popen(["Xvfb", *options.split(), "-fbdir", folder], stdout=subprocess.PIPE)
        assert self.server.stdout is not None
        number = int(self.server.stdout.readline())  # It comes once the server is ready.
        self.dump = folder / "Xvfb_screen0"
        self.env = {name: value for name, value in os.environ.items() if not name.startswith("SDL_")}
        self.env |= {"DISPLAY": f":{number}", "SDL_VIDEODRIVER": "x11"}

    def close(self) -> None:
        self.server.terminate()
        self.server.communicate()

    def xdotool(self, *args: object) -> str:
        return subprocess.run(["xdotool", *map(str, args)], env=self.env, capture_output=True).stdout.decode()

    def pixels(self) -> Array:
        """From the live XWD file: a header, a colour map, and BGRX rows."""
        data = self.dump.read_bytes()
        header = struct.unpack_from(">25I", data)
        start, height, colors = header[0], header[5], header[19]
        return np.frombuffer(data, "u1", offset=start + 12 * colors).reshape(height, -1, 4)[..., 2::-1]


class Viewer:
    def __init__(self, screen: Screen, *args: str, **env: str) -> None:
        self.screen = screen
        self.process = subprocess.Popen(
            [PROGRAM, "view", *args, "--device", "cpu"],
            env=screen.env | env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self.id = ""

    def attach(self) -> None:
        """Takes the part of a window manager."""
        search = ("search", "--all", "--onlyvisible", "--pid", self.process.pid, "--name", " - pixfuse$")
        self.id = self.wait_for("a window", lambda: self.screen.xdotool(*search)).strip()
        self.screen.xdotool("windowmove", self.id, 0, 0, "windowfocus", "--sync", self.id)

    def wait_for(self, what: str, probe: Callable[[], T]) -> T:
        def while_alive() -> T:
            assert self.process.poll() is None, self.process.communicate()
            return probe()

        return wait_for(what, while_alive)

    def title(self) -> str:
        return self.screen.xdotool("getwindowname", self.id)

    def pixels(self) -> Array:
        lines = self.screen.xdotool("getwindowgeometry", "--shell", self.id).split()
        box = {name: int(value) for name, value in (line.split("=") for line in lines)}
        return self.screen.pixels()[box["Y"] :, box["X"] :][: box["HEIGHT"], : box["WIDTH"]]

    def wait_for_picture(self, expected: Array, rows: slice = slice(None)) -> None:
        try:
            self.wait_for("the picture", lambda: np.array_equal(self.pixels()[rows], expected[rows]))
        except AssertionError:
            Image.fromarray(self.screen.pixels()).save("screen.png")
            raise

    def press(self, keys: str) -> None:
        self.screen.xdotool("key", *keys.split())

    def point(self, x: int, y: int, *then: object) -> None:
        self.screen.xdotool("mousemove", "--window", self.id, x, y, *then)

    def quit(self, key: str = "q") -> tuple[str, str]:
        self.press(key)
        self.process.wait(120)
        output, errors = self.process.communicate()
        assert self.process.returncode == 0, errors
        return output.decode(), errors.decode()
