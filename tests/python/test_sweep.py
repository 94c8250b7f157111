"""The benchmark's sweep has a use of every op."""

import contextlib
import runpy

import numpy as np
import pixfuse as pf
from kinds import ROOT


def test_each_use_runs_on_some_format(tmp_path):
    texts = runpy.run_path(ROOT / "bench/sweep_jobs.py")["pipelines"](tmp_path)
    assert {"invert", "bilateral(5)"} <= set(texts)
    images = [np.zeros((2160, 3840, channels), "u1") for channels in (1, 3)]

    def runs(pipeline, image):
        main = image if pipeline._native.takes_input() else None
        with contextlib.suppress(pf.PipelineError):
            return pipeline(main, inputs=dict.fromkeys(pipeline.inputs, image)) is not None
        return False

    for text in texts:
        pipeline = pf.Pipeline(text, origin=str(tmp_path / "sweep.pf"))
        assert any(runs(pipeline, image) for image in images), f"give {text} arguments in bench/sweep_jobs.py"
