"""torch, CuPy and JAX on a GPU: their streams, allocators and graphs.

A test of order holds one stream up with a slow kernel, so that a missing wait gives a wrong value.
"""

import contextlib

import numpy as np
import pixfuse as pf
import pytest
from kinds import kind_named, need_gpu, noise, same

IMAGE = noise(256, 320, 3)
BUSY_CYCLES = 500_000_000


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_torch_runs_behind_the_work_on_a_side_stream(torch):
    source = kind_named("torch-cuda").make(IMAGE)
    late, invert, side = torch.zeros_like(source), pf.invert(), torch.cuda.Stream()
    with torch.cuda.stream(side):
        torch.cuda.synchronize()
        invert(late)
        torch.cuda._sleep(BUSY_CYCLES)
        late.copy_(source)
        result = invert(late)
        assert not side.query(), "the call waited for the stream"
        same(result.cpu().numpy(), 255 - IMAGE)


def test_torch_may_free_an_input_that_a_side_stream_has_yet_to_fill(torch):
    need_gpu()
    invert = pf.invert()
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(3):
            image = torch.zeros(IMAGE.shape, dtype=torch.uint8, device="cuda")
            torch.cuda._sleep(BUSY_CYCLES // 10)
            result = invert(image.fill_(7))
            del image
            torch.ones_like(result)  # It gets the input's memory.
            assert (result == 248).all()


def test_cupy_runs_behind_the_work_on_a_side_stream():
    source = kind_named("cupy-cuda").make(IMAGE)
    import cupy

    code = 'extern "C" __global__ void spin(long long n) { for (auto t = clock64(); clock64() - t < n;); }'
    late, invert = cupy.zeros_like(source), pf.invert()
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as side:
        invert(late)
        late[...] = 0
        cupy.RawKernel(code, "spin")((1,), (1,), (np.int64(BUSY_CYCLES),))
        late.data.copy_from_device_async(source.data, source.nbytes, side)
        before = cupy.get_default_memory_pool().used_bytes()
        result = invert(late)
        assert not side.done, "the call waited for the stream"
        assert cupy.get_default_memory_pool().used_bytes() - before == result.nbytes
        same(result.get(), 255 - IMAGE)


def test_torch_allocates_the_result_and_nothing_else(torch):
    image = kind_named("torch-cuda").make(IMAGE)
    before = torch.cuda.memory_allocated()
    torch.cuda.reset_peak_memory_stats()
    result = pf.invert()(image[64:, 64:].permute(2, 0, 1))
    assert torch.cuda.max_memory_allocated() - before == result.nbytes


@pytest.mark.parametrize("text", ["invert", "gaussian(8) | median(3) | resize(50, 40)"])
def test_a_warm_call_is_captured_in_a_graph(torch, text):
    kind, pipeline = kind_named("torch-cuda"), pf.Pipeline(text)
    image, graph = kind.make(np.zeros_like(IMAGE)), torch.cuda.CUDAGraph()
    pipeline(image)
    with torch.cuda.graph(graph):
        result = pipeline(image)
    image.copy_(kind.make(IMAGE))
    graph.replay()
    same(kind.fetch(result), pipeline(IMAGE, device="reference"))


def test_host_arrays_go_through_a_gpu(torch):
    need_gpu()
    pinned = pf.pinned(IMAGE.shape)
    pinned[...] = IMAGE
    with pf.FrameQueue(pf.invert()) as queue:
        for result in queue.map([IMAGE, pinned], device="cuda"):
            same(result, 255 - IMAGE)
    tensor = pf.invert()(IMAGE, device="cuda", into="torch")
    assert tensor.is_cuda
    same(tensor.cpu().numpy(), 255 - IMAGE)


class TorchSide:
    """A framework, and a stream of its own that waits for no other."""

    name = "torch"

    def __init__(self):
        self.torch = pytest.importorskip("torch")
        self.stream = self.torch.cuda.Stream()
        self.address = self.stream.cuda_stream

    def current(self):
        return self.torch.cuda.stream(self.stream)

    def full(self, value, shape=IMAGE.shape):
        return self.torch.full(shape, value, dtype=self.torch.uint8, device="cuda")

    def fill(self, array, value):
        array.fill_(value)

    def fetch(self, array):
        return array.cpu().numpy()

    def spin(self, cycles):
        self.torch.cuda._sleep(cycles)

    def is_idle(self):
        return self.stream.query()

    def wait_for_gpu(self):
        self.torch.cuda.synchronize()


class CuPySide:
    name = "cupy"
    SPIN = 'extern "C" __global__ void spin(long long n) { for (auto t = clock64(); clock64() - t < n;); }'

    def __init__(self):
        self.cupy = pytest.importorskip("cupy")
        self.stream = self.cupy.cuda.Stream(non_blocking=True)
        self.address = self.stream.ptr
        self.kernel = self.cupy.RawKernel(self.SPIN, "spin")

    def current(self):
        return self.stream

    def full(self, value, shape=IMAGE.shape):
        return self.cupy.full(shape, value, "uint8")

    def fill(self, array, value):
        array.fill(value)

    def fetch(self, array):
        return array.get()

    def spin(self, cycles):
        self.kernel((1,), (1,), (np.int64(cycles),))

    def is_idle(self):
        return self.stream.done

    def wait_for_gpu(self):
        self.cupy.cuda.Device().synchronize()


@pytest.fixture(params=[TorchSide, CuPySide], ids=["torch", "cupy"])
def main(request):
    need_gpu()
    side = request.param()
    yield side
    side.wait_for_gpu()


@pytest.fixture
def other(main):
    return CuPySide() if main.name == "torch" else TorchSide()


@contextlib.contextmanager
def on_their_streams(*sides):
    with contextlib.ExitStack() as stack:
        for side in sides:
            stack.enter_context(side.current())
        yield


def rehearsed(side, steps):
    """What `steps(value, cycles)` returns for 55, behind slow kernels.

    A first go, with another value and no delay, does the compiling and allocating, which may wait.
    """
    side.wait_for_gpu()
    steps(1, 1)
    side.wait_for_gpu()
    return steps(55, BUSY_CYCLES)


def holds(array, value):
    assert np.unique(array).tolist() == [value]


def test_a_result_in_another_framework_comes_after_the_run(main, other):
    image, invert = main.full(0), pf.invert()

    def steps(value, cycles):
        main.spin(cycles)
        main.fill(image, value)
        result = invert(image, into=other.name)
        return main.is_idle(), other.fetch(result)

    for sides in ((main,), (main, other)):
        with on_their_streams(*sides):
            waited, result = rehearsed(main, steps)
        holds(result, 200)
        assert not waited


@pytest.mark.parametrize("place", ["inputs", "list", "queue"])
def test_the_run_comes_after_the_work_on_an_input_of_another_framework(main, other, place):
    image, late, second, invert = main.full(0), other.full(0), pf.mix("late", 1), pf.invert()

    def steps(value, cycles):
        other.spin(cycles)
        other.fill(late, value)
        if place == "queue":
            with pf.FrameQueue(second) as queue:
                return False, main.fetch(queue.submit(image, inputs={"late": late}).result())
        result = second(image, inputs={"late": late}) if place == "inputs" else invert([image, late])[1]
        return other.is_idle(), main.fetch(result)

    with on_their_streams(main, other):
        waited, result = rehearsed(main, steps)
    holds(result, 200 if place == "list" else 55)
    assert not waited


def test_another_framework_changes_its_input_only_after_the_run(main, other):
    image, early, second = main.full(0), other.full(0), pf.mix("early", 1)

    def steps(value, cycles):
        other.fill(early, value)
        other.wait_for_gpu()
        main.spin(cycles)
        result = second(image, inputs={"early": early})
        other.fill(early, 0)
        return main.fetch(result)

    with on_their_streams(main, other):
        holds(rehearsed(main, steps), 55)


@pytest.mark.parametrize("slow", ["main", "other"])
@pytest.mark.parametrize("step", [1, 2], ids=["dense", "packed"])
def test_out_of_another_framework_is_written_between_its_earlier_and_later_work(main, other, slow, step):
    image, whole, invert = main.full(0), other.full(0, (256, 320 * step, 3)), pf.invert()

    def steps(value, cycles):
        (main if slow == "main" else other).spin(cycles)
        main.fill(image, value)
        other.fill(whole, 9)
        invert(image, out=whole[:, ::step])
        return other.fetch(whole)

    with on_their_streams(main, other):
        holds(rehearsed(main, steps)[:, ::step], 200)


def test_under_a_given_stream_an_input_is_packed_after_the_work_on_that_stream(main):
    wide, invert = main.full(0, (256, 640, 3)), pf.invert()

    def steps(value, cycles):
        with main.current():
            main.spin(cycles)
            main.fill(wide, value)
        result = invert(wide[:, ::2], stream=main.address)
        waited = main.is_idle()
        main.wait_for_gpu()
        return waited, main.fetch(result)

    waited, result = rehearsed(main, steps)
    holds(result, 200)
    assert not waited


def test_under_a_given_stream_a_packed_input_is_not_freed_early(main):
    invert = pf.invert()

    def steps(value, cycles):
        wide = main.full(value, (256, 640, 3))
        main.wait_for_gpu()
        with main.current():
            main.spin(cycles)
        result = invert(wide[:, ::2], stream=main.address)
        newcomers = [main.full(7) for _ in range(64)]  # One of them gets any memory that has just been freed.
        main.wait_for_gpu()
        del newcomers
        return main.fetch(result)

    holds(rehearsed(main, steps), 200)


def test_under_a_given_stream_a_dropped_result_is_not_freed_early(main):
    image, invert = main.full(0), pf.invert()

    def steps(value, cycles):
        with main.current():
            main.spin(cycles)
        invert(image, stream=main.address)
        newcomers = [main.full(value) for _ in range(64)]
        main.wait_for_gpu()
        return np.stack([main.fetch(array) for array in newcomers])

    holds(rehearsed(main, steps), 55)


def test_under_a_given_stream_a_packed_out_is_copied_back_after_the_run(main):
    image, wide, invert = main.full(0), main.full(0, (256, 640, 3)), pf.invert()

    def steps(value, cycles):
        with main.current():
            main.spin(cycles)
            main.fill(image, value)
        invert(image, out=wide[:, ::2], stream=main.address)
        main.wait_for_gpu()
        return main.fetch(wide)

    result = rehearsed(main, steps)
    holds(result[:, ::2], 200)
    holds(result[:, 1::2], 0)


def test_a_given_stream_does_not_replace_that_of_another_framework(main, other):
    image, late, second = main.full(0), other.full(0), pf.mix("late", 1)

    def steps(value, cycles):
        other.spin(cycles)
        other.fill(late, value)
        result = second(image, inputs={"late": late}, stream=main.address)
        main.wait_for_gpu()
        return main.fetch(result)

    with other.current():
        holds(rehearsed(main, steps), 55)


def test_a_queue_has_copied_a_packed_out_back_when_its_future_is_done(main):
    image, wide = main.full(0), main.full(0, (256, 640, 3))

    def steps(value, cycles):
        main.spin(cycles)  # On the default stream, which is the current one in the queue's threads.
        with main.current():
            main.fill(image, value)
            queue.submit(image, out=wide[:, ::2]).result()
            return main.fetch(wide)

    with pf.FrameQueue(pf.invert()) as queue:
        holds(rehearsed(main, steps)[:, ::2], 200)


@pytest.mark.parametrize("memory", ["gpu", "pinned", "pageable"])
def test_a_queue_maps_an_iterator_that_reuses_its_buffer(main, memory):
    on_gpu = memory == "gpu"
    buffer = main.full(0) if on_gpu else (pf.pinned if memory == "pinned" else np.empty)(IMAGE.shape, "uint8")

    def frames(first, cycles):
        for value in range(first, first + 12):
            main.fill(buffer, value) if on_gpu else buffer.fill(value)
            main.spin(cycles // 25)
            yield buffer

    def steps(value, cycles):
        results = queue.map(frames(value, cycles), device="cuda")
        return [np.unique(main.fetch(result) if on_gpu else result).tolist() for result in list(results)]

    with pf.FrameQueue(pf.invert()) as queue:
        assert rehearsed(main, steps) == [[200 - index] for index in range(12)]


@pytest.fixture
def slow_jax_image():
    """A function of a value, whose image JAX fills only after a tenth of a second or so."""
    kind_named("jax-cuda")
    import jax

    @jax.jit
    def fill(value, zeros):
        product = zeros
        for _ in range(48):
            product = jax.numpy.dot(product, zeros, precision="highest")
        return jax.numpy.full(IMAGE.shape, value + product.sum()).astype("uint8")

    zeros = jax.numpy.zeros((4096, 4096))
    return lambda value: fill(value, zeros)


@pytest.mark.parametrize("place", ["main", "inputs"])
def test_the_run_comes_after_the_work_of_jax(main, slow_jax_image, place):
    image, second, copy = main.full(0), pf.mix("late", 1), pf.Pipeline()

    def steps(value, cycles):
        late = slow_jax_image(value)
        if place == "main":
            return np.asarray(copy(late, stream=main.address))
        return main.fetch(second(image, inputs={"late": late}))

    with main.current():
        holds(rehearsed(main, steps), 55)


def test_a_call_waits_for_the_run_that_reads_an_array_of_jax(main):
    """JAX would give the array's memory away as soon as the caller dropped it."""
    image, second, further = main.full(0), pf.mix("jax", 1), kind_named("jax-cuda").make(IMAGE)

    def steps(value, cycles):
        main.spin(cycles)
        result = second(image, inputs={"jax": further})
        return main.is_idle(), main.fetch(result)

    with main.current():
        waited, result = rehearsed(main, steps)
    assert waited
    same(result, IMAGE)


ENDLESS = "map { float n = 0.0; while (n < 1e30 + p.r) n += 1.0; return vec3(n); }"


def test_an_overrun_in_an_asynchronous_run_is_raised_by_the_next_call(main):
    image, endless, invert = main.full(55), pf.Pipeline(ENDLESS), pf.invert()
    main.wait_for_gpu()
    with main.current():
        invert(image)
        endless.prepare(image, max_steps=100)
        main.spin(BUSY_CYCLES)
        endless(image, max_steps=100)
        main.wait_for_gpu()
        with pytest.raises(pf.RunError, match="100 loop steps"):
            invert(image)
        holds(main.fetch(invert(image)), 200)


def test_an_overrun_in_an_asynchronous_run_is_raised_by_a_wait(main):
    image, endless, invert = main.full(55), pf.Pipeline(ENDLESS), pf.invert()
    main.wait_for_gpu()
    with main.current():
        invert(image)
        endless.prepare(image, max_steps=100)
        main.spin(BUSY_CYCLES)
        result = endless(image, max_steps=100)
        with pytest.raises(pf.RunError, match="100 loop steps"):
            pf.wait(result)
        main.spin(BUSY_CYCLES)
        pf.wait(invert(image))
        assert main.is_idle()
