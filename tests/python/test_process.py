"""What the package does to the process that imports it."""

import os
import sys

import pixfuse as pf
import pytest
from kinds import need_gpu, python, script

SLOW_CODE = "float s = 0.0; for (int i = 0; i < 50000; ++i) s = sin(s + x); return vec3(s);"


def test_importing_starts_nothing():
    assert (
        script("""
        import os, sys, pixfuse
        frameworks = {"numpy", "torch", "cupy", "jax", "PIL", "ray"} & sys.modules.keys()
        maps = open("/proc/self/maps").read()
        print(len(os.listdir("/proc/self/task")), frameworks, "libcuda" in maps, "libnvrtc" in maps)
    """)
        == "1 set() False False"
    )


def test_another_thread_runs_during_work_and_ctrl_c_ends_it():
    """The run would take hours, and the thread that interrupts it needs the interpreter's lock."""
    assert (
        script(f"""
        import os, signal, threading, numpy, pixfuse as pf
        signal.signal(signal.SIGINT, signal.default_int_handler)
        slow = pf.generate(8192, 8192, "{SLOW_CODE}")
        slow.prepare()
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            slow()
        except KeyboardInterrupt:
            print(pf.invert()(numpy.zeros(1, "uint8")))
    """)
        == "[255]"
    )


FORK = """
    import os, numpy, pixfuse as pf
    image = numpy.zeros((2000, 2000), "uint8")
    pf.invert()(image, device="{0}")
    if os.fork() == 0:
        print(pf.invert()(image).min())
        try:
            pf.invert()(image, device="{0}")
        except pf.DeviceError as error:
            print(error)
    else:
        assert os.wait()[1] == 0
"""


def test_a_forked_child_works_on_the_cpu():
    assert script(FORK.format("cpu")) == "255"


def test_a_forked_child_is_told_to_spawn_for_a_gpu():
    need_gpu()
    on_cpu, on_gpu = script(FORK.format("cuda")).splitlines()
    assert on_cpu == "255"
    assert "spawn" in on_gpu


@pytest.mark.parametrize(
    "work",
    [
        "plain(image)",
        "shrink(image, params=dict(w=1 + next(numbers) % 3000))",
        "graded(image, params=dict(r=1 + next(numbers) % 300))",
        "queue.submit(image).result()",
        "pf.write(f'{folder}/{os.getpid()}-{threading.get_ident()}.png', image)",
    ],
    ids=["warm", "tables", "plans", "queue", "files"],
)
def test_a_fork_beside_busy_threads_leaves_the_child_no_closed_lock(work, tmp_path):
    assert (
        script(f"""
        import itertools, os, signal, threading, numpy, pixfuse as pf
        folder, image, numbers = {str(tmp_path)!r}, numpy.zeros((8, 8, 3), "uint8"), itertools.count()
        plain, shrink = pf.invert(), pf.resize(pf.param("w", 4), 4, like="pillow")
        table = b"LUT_1D_SIZE 2\\n0 0 0\\n1 1 1"
        graded = pf.Pipeline("param r = 1; lut(a) | gaussian(1, r)", files=dict(a=table))
        queue, is_over = pf.FrameQueue(plain), threading.Event()

        def keep_busy():
            while not is_over.is_set():
                {work}

        for _ in range(3):
            threading.Thread(target=keep_busy).start()
        for forks in range(1, 151):
            if os.fork() == 0:
                signal.alarm(20)
                {work}
                os._exit(0)
            if os.wait()[1] != 0:
                break
        is_over.set()
        print(forks)
    """)
        == "150"
    )


def test_a_fork_during_the_first_use_of_each_part():
    """Each trial is a process that has used nothing yet, and forks a little later than the one before."""
    assert (
        script("""
        import contextlib, io, os, signal, threading, time, numpy, pixfuse as pf
        from PIL import Image
        exif, sideways, image = Image.Exif(), io.BytesIO(), numpy.zeros((600, 600, 3), "uint8")
        exif[0x112] = 6
        Image.new("RGB", (16, 8)).save(sideways, "JPEG", exif=exif)
        uses = [
            lambda: pf.read(sideways.getvalue()),
            lambda: pf.Pipeline("gaussian(1) | map { return sin(p); }")(image),
            lambda: pf.flip()(image, out=image),
            lambda: pf.invert().explain(device="cuda"),
        ]
        for trial in range(1, 7):
            if os.fork() == 0:
                for use in uses:
                    threading.Thread(target=use).start()
                time.sleep(2**trial / 2000)
                if os.fork() == 0:
                    signal.alarm(20)
                    for use in uses:
                        with contextlib.suppress(pf.DeviceError):  # Where the parent has started a GPU.
                            use()
                    os._exit(0)
                os._exit(os.wait()[1] != 0)
            if os.wait()[1] != 0:
                print("hung in trial", trial)
                break
    """)
        == ""
    )


def test_a_forked_child_leaves_the_frames_in_flight_to_its_parent():
    assert (
        script("""
        import os, numpy, pixfuse as pf
        queue = pf.FrameQueue(pf.gaussian(20))
        future = queue.submit(numpy.full((2000, 2000), 55, "uint8"))
        if os.fork() != 0:
            print(os.wait()[1], future.result().max())
    """)
        == "0 55"
    )


def test_a_queue_left_running_finishes_at_exit():
    assert (
        script("""
        import numpy, pixfuse as pf
        queue = pf.FrameQueue(pf.gaussian(9))
        queue.submit(numpy.zeros((2000, 2000), "uint8")).add_done_callback(lambda f: print(f.result().shape))
    """)
        == "(2000, 2000)"
    )


@pytest.mark.skipif("PIXFUSE_SANITIZED" in os.environ, reason="a sanitizer needs all of its addresses")
def test_running_out_of_memory_is_an_error_after_which_all_works():
    """What does not fit is the result, a temporary, and a table of weights."""
    assert (
        script("""
        import contextlib, resource, numpy, pixfuse as pf
        dot = numpy.full((1, 1), 55, "uint8")
        taken = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (taken + (64 << 20),) * 2)
        for text in (
            "resize(20000, 20000)",
            "resize(9000, 9000) | pyrdown | pyrdown | resize(1, 1)",
            "resize(4000000, 1)",
        ):
            with contextlib.suppress(pf.OutOfMemoryError):
                print(pf.Pipeline(text)(dot).shape)
        print(pf.invert()(dot))
    """)
        == "[[200]]"
    )


def test_the_command_is_in_the_package(tmp_path):
    python("-m", "pixfuse", "run", "testcard(64, 48)", "-o", tmp_path / "card.png")
    assert pf.read(tmp_path / "card.png").shape == (48, 64, 3)


@pytest.mark.parametrize("folder", ["nvidia/cu13/lib", "nvidia/cuda_nvrtc/lib", "torch/lib"])
def test_nvrtc_is_sought_in_wheels(tmp_path, monkeypatch, folder):
    monkeypatch.setattr(sys, "path", [str(tmp_path)])
    assert str(tmp_path / folder) in pf._devices.nvrtc_folders().split(":")
