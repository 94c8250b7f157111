"""torch and CuPy: their streams, allocators, graphs, compiler and workers."""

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


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_inside_torch_compile(torch, device):
    kind, turn = kind_named(f"torch-{device}"), pf.transpose() | pf.to("f32", "planar")
    torch.compiler.reset()
    whole = torch.compile(lambda x: turn(255 - x, order="rgb") * 2, fullgraph=True)
    for image in (IMAGE, IMAGE[:100, :77]):
        np.testing.assert_allclose(kind.fetch(whole(kind.make(image))), (255 - image).T / 127.5, atol=1e-6)
    broken = torch.compile(lambda x: turn([x, x])[1] * 2)
    np.testing.assert_allclose(kind.fetch(broken(kind.make(IMAGE))), IMAGE.T / 127.5, atol=1e-6)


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


@pytest.mark.filterwarnings("ignore:.*fork")
def test_forked_data_loader_workers(torch):
    invert = pf.invert()
    invert(noise(2000, 2000))  # Its threads do not survive the fork.
    loader = torch.utils.data.DataLoader(
        [IMAGE] * 4, 2, collate_fn=invert, num_workers=2, multiprocessing_context="fork", timeout=60
    )
    same(np.concatenate(list(loader)), np.stack([255 - IMAGE] * 4))
