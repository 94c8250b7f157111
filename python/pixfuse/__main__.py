"""The pixfuse command: it becomes the program that lies in this package."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from . import _native
from ._devices import nvrtc_folders


def main() -> NoReturn:
    folders = ":".join(filter(None, (os.environ.get("PIXFUSE_NVRTC_PATH"), nvrtc_folders())))
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, which a program would inherit.
    program = Path(_native.__file__).parent / "bin" / "pixfuse"
    os.execve(program, ["pixfuse", *sys.argv[1:]], os.environ | {"PIXFUSE_NVRTC_PATH": folders})


if __name__ == "__main__":
    main()
