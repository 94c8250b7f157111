"""torch's gradients, versions, compiler and workers."""

import gc
import io

import numpy as np
import pixfuse as pf
import pytest
from kinds import kind_named, noise, same, script

torch = pytest.importorskip("torch")
IMAGE = noise(24, 32, 3, dtype="float32")
HAS_OPERATORS = hasattr(torch.library, "custom_op")
needs_operators = pytest.mark.skipif(not HAS_OPERATORS, reason="this torch has no custom operators")
needs_varying_floats = pytest.mark.skipif(torch.__version__ < "2.6", reason="this torch compiles floats in")


def close(actual, expected):
    np.testing.assert_allclose(actual.detach().cpu().numpy(), expected, atol=2e-6)


@pytest.fixture
def compiled():
    """torch.compile, with the graphs that it has made in `compiled.graphs`."""
    from torch._dynamo.backends.debugging import aot_eager

    def backend(graph, inputs):
        compile.graphs.append(graph)
        return aot_eager(graph, inputs)

    def compile(function, fullgraph=HAS_OPERATORS):
        return torch.compile(function, backend=backend, fullgraph=fullgraph)

    torch._dynamo.reset()
    compile.graphs = []
    return compile


INVERT, DIM, BLEND = pf.invert(), pf.brightness(pf.param("gain", 0.5)), pf.mix("other", 1)
PLAIN = torch.tensor(IMAGE)
USES = {  # Each takes a tensor that holds IMAGE.
    "main": (lambda x: INVERT(x), 1 - IMAGE),
    "packed": (lambda x: INVERT(x[:, ::2]), 1 - IMAGE[:, ::2]),
    "list": (lambda x: INVERT([PLAIN, x])[1], 1 - IMAGE),
    "frame": (lambda x: INVERT(pf.Frame(x)), 1 - IMAGE),
    "further": (lambda x: BLEND(PLAIN, inputs={"other": x}), IMAGE),
    "param": (lambda x: DIM(PLAIN, params={"gain": x[0, 0]}), IMAGE * IMAGE[0, 0]),
    "param-in-list": (
        lambda x: DIM(PLAIN, params={"gain": [1, x[0, 0, 1], 1]}),
        IMAGE * [1, IMAGE[0, 0, 1], 1],
    ),
    "column": (lambda x: DIM(PLAIN[None], item_params={"gain": x[0, :1]})[0], IMAGE * IMAGE[0, 0]),
}


@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize("is_compiled", [False, True])
def test_a_gradient_is_refused_unless_none_is_recorded(compiled, use, is_compiled):
    function, expected = USES[use]
    if is_compiled:
        function = compiled(function, fullgraph=False)
    x = torch.tensor(IMAGE, requires_grad=True)
    for mode in (torch.no_grad, torch.inference_mode, torch.no_grad):  # Later calls are replays.
        with mode():
            close(function(x), expected)
        close(function(x.detach()), expected)
        with pytest.raises(pf.ViewError, match=r"requires a gradient.*no_grad"):
            function(x)


def test_a_gradient_is_refused_by_a_queue_and_in_out():
    x = torch.tensor(IMAGE, requires_grad=True)
    with pf.FrameQueue(INVERT) as queue:
        for call in (lambda: queue.submit(x), lambda: INVERT(PLAIN, out=x)):
            with pytest.raises(pf.ViewError, match="requires a gradient"):
                call()
        with torch.no_grad():
            queue.submit(PLAIN[:, :16], out=x[:, ::2]).result()
    close(x[:, ::2], 1 - IMAGE[:, :16])


def test_what_computes_nothing_takes_a_tensor_that_requires_a_gradient(tmp_path):
    x = torch.tensor(IMAGE, requires_grad=True)
    INVERT.prepare(x)
    pf.write(tmp_path / "a.npy", x)
    same(np.load(tmp_path / "a.npy"), IMAGE)


def in_a_queue(x):
    with pf.FrameQueue(INVERT) as queue:
        queue.submit(x, out=x).result()


WRITES = {
    "array": lambda x: INVERT(x, out=x),
    "view": lambda x: INVERT(x[1:], out=x[1:]),
    "packed": lambda x: INVERT(x[:, ::2], out=x[:, ::2]),
    "frame": lambda x: INVERT(x, out=pf.Frame(x)),
    "dict": lambda x: pf.Pipeline("out a = in | invert; out b = in | flip")(x.clone(), out={"a": x}),
    "from-numpy": lambda x: INVERT(x.numpy().copy(), out=x),
    "queue": in_a_queue,
}


@pytest.mark.parametrize("write", WRITES)
def test_a_backward_pass_notices_that_out_has_changed(write):
    for _ in range(2):  # The second is a replay.
        x, w = torch.full((5, 6), 0.25), torch.ones(5, 6, requires_grad=True)
        loss = (w * x).sum()
        WRITES[write](x)
        assert x[1, 0] == 0.75
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            loss.backward()


@pytest.mark.parametrize("write", WRITES)
def test_out_may_be_an_inference_tensor(write):
    with torch.inference_mode():
        x = torch.full((5, 6), 0.25)
        for expected in (0.75, 0.25):
            WRITES[write](x)
            assert x[1, 0] == expected


def test_preparing_changes_no_version():
    x = torch.zeros(5, 6)
    INVERT.prepare(x, out=x)
    assert x._version == 0


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_inside_torch_compile(device):
    kind, turn = kind_named(f"torch-{device}"), pf.transpose() | pf.to("f32", "planar")
    image = noise(40, 50, 3)
    torch._dynamo.reset()
    whole = torch.compile(lambda x: turn(255 - x, order="rgb") * 2, fullgraph=HAS_OPERATORS)
    for part in (image, image[:30, :27]):
        close(whole(kind.make(part)), (255 - part).T / 127.5)
    broken = torch.compile(lambda x: turn([x, x])[1] * 2)
    close(broken(kind.make(image)), image.T / 127.5)


@needs_varying_floats
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_inductor_passes_new_values_and_tensors_on(device):
    kind, both = kind_named(f"torch-{device}"), DIM | pf.clamp(0, pf.param("top", 1))
    torch._dynamo.reset()
    function = torch.compile(
        lambda x, top: both(x, params={"gain": x[0, 0] * 2, "top": top}) + 1, fullgraph=True
    )
    for top in np.linspace(0.1, 0.9, 20).tolist():
        close(function(kind.make(IMAGE), top), np.minimum(IMAGE * IMAGE[0, 0] * 2, top) + 1)


@needs_varying_floats
@pytest.mark.parametrize(
    ("text", "value_of"),
    [
        ("param v = 1; brightness(v)", lambda i: 0.05 + i / 21),
        ("param v = 1; brightness(v)", lambda i: [0.3 + i / 20, 1, 1 / (i + 1.5)]),
        ("param v = 1; gaussian(v)", lambda i: 0.5 + i / 7),
        ("param v = 0; rotate(v)", lambda i: i * 15.0),
        ("param v = 0; crop(v, 0, 8, 8)", lambda i: i),
    ],
)
def test_new_values_of_a_param_compile_nothing(compiled, text, value_of):
    pipeline = pf.Pipeline(text)
    function = compiled(lambda x, v: pipeline(x, params={"v": v}))
    for index in range(20):
        value = value_of(index)
        same(function(PLAIN, value).numpy(), pipeline(IMAGE, params={"v": value}, device="reference"))
    assert len(compiled.graphs) <= 3  # For the first value, for 0 or 1, and for all others.


@needs_varying_floats
def test_new_values_of_a_param_parse_nothing(compiled, monkeypatch):
    function = compiled(lambda x, v: DIM(x, params={"gain": v}))
    for gain in (0.1, 0.2):
        function(PLAIN, gain)
    monkeypatch.setattr(pf._native, "Pipeline", None)
    monkeypatch.setattr(pf._native, "Call", None)
    close(function(PLAIN, 0.3), IMAGE * 0.3)


def test_infinity_is_a_value_under_torch_compile(compiled):
    above = pf.Pipeline("param top = 1; map { return min(p, top); }")
    function = compiled(lambda x, top: above(x, params={"top": top}))
    for top in (float("inf"), 0.5, 0.25, float("inf"), -float("inf")):
        close(function(PLAIN, top), np.minimum(IMAGE, top))


@needs_operators
def test_a_tensor_as_a_param_stays_in_the_graph(compiled):
    function = compiled(lambda x, gain: DIM(INVERT(x), params={"gain": gain * 2}))
    for gain in (0.1, 0.2, 0.3):
        close(function(PLAIN, torch.tensor([gain, 0.5, 0])), (1 - IMAGE) * [2 * gain, 1, 0])
    assert len(compiled.graphs) == 1


@pytest.mark.parametrize("as_tensor", [False, True])
@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("param v = 32; resize(v, 24)", [32, 9, 50]),
        ("param v = 1; resize(scale=v)", [1.0, 0.5, 1.5]),
        ("param v = 24; resize(shorter=v)", [24, 9, 50]),
        ("param v = 32; crop(0, 0, v, 24)", [32, 9, 20]),
        ("param v = 32; letterbox(v, 24)", [32, 9, 50]),
        ("param v = 0; pad(v)", [0, 2, 3]),
        ("param v = 0; rotate(v, expand=true)", [0.0, 90.0, 30.0]),
        ("param v = false; rotate(30, expand=v)", [False, True, False]),
        ("param v = 1; separable([1], step=v)", [1, 2, 3]),
    ],
)
def test_a_param_that_decides_the_size_does_so_under_torch_compile(compiled, text, values, as_tensor):
    pipeline = pf.Pipeline(text)
    function = compiled(lambda x, v: pipeline(x, params={"v": v}) * 2, HAS_OPERATORS and not as_tensor)
    for value in values:
        expected = pipeline(IMAGE, params={"v": value}, device="reference") * 2
        same(function(PLAIN, torch.tensor(value) if as_tensor else value).numpy(), expected)


def test_declared_values_need_not_suit_the_image_under_torch_compile(compiled):
    corner = pf.crop(pf.param("x", 500), 0, 8, 8)
    function = compiled(lambda image, x: corner(image, params={"x": x}))
    for x in (2, 3, 4):
        same(function(PLAIN, x).numpy(), IMAGE[:8, x : x + 8])


def test_a_compiled_pipeline_keeps_its_table(compiled, tmp_path):
    path, pipelines = tmp_path / "look.cube", []
    for top in (0.5, 0.25, 0.5):
        path.write_text(f"LUT_1D_SIZE 2\n0 0 0\n{top} {top} {top}\n")
        pipelines.append(pf.lut(path))
    path.unlink()
    half, quarter = pipelines[:2]
    pipelines.clear()
    gc.collect()
    close(compiled(lambda x: half(x) - quarter(x))(PLAIN), IMAGE * 0.25)


def test_floats_of_four_channels_are_data_under_torch_compile(compiled):
    latent, normalize = noise(4, 8, 8, dtype="float32"), pf.normalize(0.5, 0.5)
    close(compiled(lambda x: normalize(x))(torch.tensor(latent)), latent * 2 - 1)
    with_alpha = compiled(lambda x: normalize(x, alpha="straight"))(torch.tensor(latent))
    close(with_alpha, [*(latent[:3] * 2 - 1), latent[3]])


@needs_operators
def test_an_exported_program_is_saved_and_loaded():
    class Model(torch.nn.Module):
        def forward(self, x):
            return DIM(x, params={"gain": 0.25}) + 1

    file = io.BytesIO()
    torch.export.save(torch.export.export(Model(), (PLAIN,), strict=True), file)
    file.seek(0)
    close(torch.export.load(file).module()(PLAIN), IMAGE * 0.25 + 1)


def test_a_torch_without_is_compiling_spoils_no_call():
    """As before version 2.3, and while another thread imports it."""
    assert (
        script("""
        import sys, types, numpy, pixfuse as pf
        sys.modules["torch"] = torch = types.ModuleType("torch")
        print(pf.invert()(numpy.uint8([55])))
        torch.compiler = types.ModuleType("torch.compiler")
        print(pf.invert()(numpy.uint8([55])))
    """)
        == "[200]\n[200]"
    )


@pytest.mark.filterwarnings("ignore:.*fork")
def test_forked_data_loader_workers():
    image = noise(25, 32, 3)
    INVERT(noise(2000, 2000))  # Its threads do not survive the fork.
    loader = torch.utils.data.DataLoader(
        [image] * 4, 2, collate_fn=INVERT, num_workers=2, multiprocessing_context="fork", timeout=60
    )
    same(np.concatenate(list(loader)), np.stack([255 - image] * 4))
