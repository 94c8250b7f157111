"""The frame queue, on whatever device its arrays are."""

import numpy as np
import pixfuse as pf
import pytest
from kinds import noise, same, script
from PIL import Image

SHAPE = (300, 400, 3)
SLOW_INVERT = pf.gaussian(6) | pf.invert()  # It leaves a flat image flat.


def values_of(results):
    return [np.unique(result).tolist() for result in results]


def test_the_queue_keeps_order_and_gives_each_frame_its_error():
    frames = [noise(20 + i, 30, 3) for i in range(9)]
    with pf.FrameQueue(pf.invert(), depth=3) as queue:
        for given in (frames, iter(frames)):
            for result, frame in zip(queue.map(given), frames, strict=True):
                same(result, 255 - frame)
        bad, good = queue.submit(frames[0], device="cuda:99"), queue.submit(frames[1])
    assert isinstance(bad.exception(), pf.DeviceError)
    same(good.result(), 255 - frames[1])


@pytest.mark.parametrize(
    "given",
    [
        lambda a: a,
        lambda a: a[5:, 7:],
        lambda a: a[:, ::2],
        lambda a: a[None],
        lambda a: pf.Frame(a, order="bgr"),
    ],
    ids=["whole", "crop", "packed", "batch", "frame"],
)
def test_an_iterator_may_reuse_its_buffer(kind, given):
    if kind.name == "jax":
        pytest.skip("JAX's arrays do not change")
    buffer = kind.make(np.zeros(SHAPE, "uint8"))

    def frames():
        for value in range(12):
            buffer[...] = value
            yield given(buffer)

    with pf.FrameQueue(SLOW_INVERT) as queue:
        assert values_of(map(kind.fetch, list(queue.map(frames())))) == [[255 - i] for i in range(12)]


def test_an_iterator_may_reuse_its_planes_or_its_pillow_image():
    luma, chroma = np.empty((300, 400), "uint8"), np.full((150, 200, 2), 128, "uint8")
    image = Image.new("L", (400, 300))

    def frames():
        for value in range(12):
            luma[...] = value
            yield pf.Frame(luma, chroma, format="nv12 full")

    def images():
        for value in range(12):
            image.paste(value, (0, 0, 400, 300))
            yield image

    with pf.FrameQueue(SLOW_INVERT | pf.gray() | pf.to("u8")) as queue:
        for source in (frames, images):
            assert values_of(list(queue.map(source()))) == [[255 - i] for i in range(12)]


def test_a_copy_keeps_the_arrangement_of_its_frame():
    whole = noise(4, 22, 19, 4)
    frames = [
        whole[0, ::-1],
        whole[1, ..., ::-1],
        whole[::-1],
        whole[2].transpose(2, 0, 1),
        whole[3, :, :, 1],
    ]
    with pf.FrameQueue(pf.Pipeline(), depth=2) as queue:
        for result, frame in zip(queue.map(iter(frames)), frames, strict=True):
            same(result, frame)


def test_frames_that_share_out_come_one_at_a_time():
    out = np.empty(SHAPE, "uint8")
    with pf.FrameQueue(SLOW_INVERT) as queue:
        results = queue.map([np.full(SHAPE, i, "uint8") for i in range(8)], out=out)
        assert values_of(results) == [[255 - i] for i in range(8)]


def test_earlier_frames_come_before_the_error_of_an_iterator():
    def frames():
        yield from (np.full(SHAPE, i, "uint8") for i in range(3))
        raise OSError("the camera is gone")

    with pf.FrameQueue(pf.invert()) as queue:
        results = queue.map(frames())
        assert values_of(next(results) for _ in range(3)) == [[255], [254], [253]]
        with pytest.raises(OSError, match="camera"):
            next(results)


def test_a_callback_may_submit_to_a_full_queue():
    later = []
    with pf.FrameQueue(SLOW_INVERT, depth=1) as queue:
        first = queue.submit(np.zeros(SHAPE, "uint8"))
        first.add_done_callback(lambda done: later.append(queue.submit(done.result())))
    assert values_of([later[0].result()]) == [[0]]


@pytest.mark.parametrize(
    "waiting",
    [
        "list(queue.map([None] * 9, **options))",
        "queue.submit(**options).result()",
        "[queue.submit(**options) for _ in range(9)]",
        "queue.submit(**options), queue.wait()",
        "with queue: queue.submit(**options), time.sleep(99)",
    ],
)
def test_ctrl_c_ends_the_frames_of_a_queue(waiting):
    """Each frame would take days. The queue then serves others."""
    assert (
        script(f"""
        import os, signal, threading, time, pixfuse as pf
        signal.signal(signal.SIGINT, signal.default_int_handler)
        code = "float s = 0.0; while (s < far) s = sin(s + x); return vec3(s);"
        queue = pf.FrameQueue(pf.Pipeline("param far = 9; generate(999, 999) {{" + code + "}}"), depth=2)
        options = dict(max_steps=2**31 - 1)
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            {waiting}
        except KeyboardInterrupt:
            print(queue.submit(params=dict(far=-1)).result().max())
    """)
        == "0.0"
    )


def test_a_program_that_ctrl_c_has_ended_does_not_wait_for_its_frames():
    assert (
        script("""
        import os, sys, pixfuse as pf
        sys.excepthook = lambda *_: None
        code = "float s = 0.0; while (s < 9.0) s = sin(s + x); return s;"
        queue = pf.FrameQueue(pf.generate(999, 999, code))
        future = queue.submit(max_steps=2**31 - 1)
        future.add_done_callback(lambda done: (print(done.exception(), flush=True), os._exit(0)))
        raise KeyboardInterrupt
    """)
        == "the run was interrupted, so the output is unfinished"
    )
