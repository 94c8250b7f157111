"""pixfuse.ray, on a cluster of this machine alone."""

import os

import numpy as np
import pixfuse as pf
import pytest
from kinds import noise, same
from PIL import Image
from pixfuse.ray import map_images

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
ray = pytest.importorskip("ray")
IMAGES = [noise(20 + i, 30, 3) for i in range(5)]


@pytest.fixture(scope="module", autouse=True)
def _cluster():
    ray.init(
        "local",
        num_cpus=3,
        include_dashboard=False,
        object_store_memory=100 << 20,
        _node_ip_address="127.0.0.1",
    )
    yield
    ray.shutdown()


@pytest.fixture
def files(tmp_path):
    """The images, and last a file that is cut short."""
    for index, image in enumerate(IMAGES):
        Image.fromarray(image).save(tmp_path / f"{index}.png")
    (tmp_path / "5.png").write_bytes((tmp_path / "0.png").read_bytes()[:200])
    return ray.data.from_items([{"id": i, "path": str(tmp_path / f"{i}.png")} for i in range(6)])


def test_a_bad_file_is_reported_and_skipped(files, tmp_path):
    log = tmp_path / "log"
    shrink = pf.resize(8, 6, like="pillow")
    rows = map_images(
        files, shrink, "path", on_error="skip", report=log.write_text, actors=2, batch_size=2
    ).take_all()
    assert sorted(row["id"] for row in rows) == [0, 1, 2, 3, 4]
    for row in rows:
        same(row["image"], np.asarray(Image.fromarray(IMAGES[row["id"]]).resize((8, 6))))
    assert "5.png" in log.read_text()


def test_a_bad_file_is_fatal_by_default(files):
    with pytest.raises(Exception, match=r"FileError.*5\.png"):
        map_images(files, pf.invert(), "path", actors=1).take_all()


def test_arrays_of_several_sizes_and_several_outputs():
    arrays = ray.data.from_items([{"id": i, "image": image} for i, image in enumerate(IMAGES)])
    both = pf.Pipeline("out negative = in | invert; out mirror = in | flip")
    rows = map_images(arrays, both, "image", actors=1).take_all()
    assert len(rows) == len(IMAGES)
    for row in rows:
        same(row["negative"], 255 - IMAGES[row["id"]])
        same(row["mirror"], IMAGES[row["id"]][:, ::-1])
