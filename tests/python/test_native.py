"""Device functions and compiled pipelines."""

import pickle
from pathlib import Path

import numpy as np
import pixfuse as pf
import pytest

SCALE = "__device__ float scale(float v, float gain, int x) { return gain * v + x; }"
STORED = Path(__file__).parents[1] / "cli" / "stored"


def test_a_function_is_a_pipeline_that_text_holds_only_if_allowed():
    scale = pf.cuda_function(SCALE, "scale", pf.param("gain", 2))
    assert scale.params == {"gain": 2}
    assert pickle.loads(pickle.dumps(scale | pf.flip())).files == {"function.cu": SCALE.encode()}
    with pytest.raises(pf.PipelineError, match="allow_native_code=True"):
        pf.Pipeline(scale.text, files=scale.files)
    assert "call(" in pf.Pipeline(scale.text, files=scale.files, allow_native_code=True).explain()
    with pytest.raises(pf.PipelineError, match="on a GPU alone"):
        scale(np.ones((2, 2), "f4"), device="cpu")


def test_a_function_takes_host_arrays_to_the_gpu():
    if not any(device.usable and device.name.startswith("cuda") for device in pf.devices()):
        pytest.skip("no GPU")
    scale = pf.cuda_function(SCALE, "scale", pf.param("gain", 2))
    assert scale(np.ones((1, 3), "f4"), params={"gain": 3}).tolist() == [[3, 4, 5]]
    assert scale(np.ones((2, 1, 2), "f4"), layout="nhw", item_params={"gain": [1, 5]}).tolist() == [
        [[1, 2]],
        [[5, 6]],
    ]


def test_a_compiled_file_loads(tmp_path):
    assert pf.Pipeline.load(STORED / "format-1.pfk")(np.zeros((1, 1), "u1")).tolist() == [[[200, 0, 0]]]
    with pytest.raises(pf.FileError, match=r"none\.pfk: cannot read"):
        pf.Pipeline.load(tmp_path / "none.pfk")
