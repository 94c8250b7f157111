"""pixfuse.ray, on a cluster of this machine alone."""

import os

import numpy as np
import pixfuse as pf
import pytest
from kinds import noise, same
from PIL import Image
from pixfuse.ray import Stage, map_images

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


def test_skipping_does_not_hide_a_wrong_param(files):
    with pytest.raises(Exception, match=r"PipelineError.*no param 'gain'"):
        map_images(files, pf.invert(), "path", on_error="skip", actors=1, params={"gain": 2}).take_all()


def run_stage(pipeline, rows, **options):
    """The batches that an actor makes under on_error="skip", and what it reports."""
    column, reports = np.empty(len(rows), object), []
    for index, row in enumerate(rows):
        column[index] = row
    stage = Stage(pipeline, "source", "image", reports.append, options)
    return list(stage({"id": np.arange(len(rows)), "source": column})), reports


def test_grey_jpegs_have_no_channel_axis_as_other_grey_files(tmp_path):
    paths = [str(tmp_path / name) for name in ("a.jpg", "b.jpg")]
    for path in paths:
        Image.fromarray(noise(20, 30)).save(path)
    (batch,), _ = run_stage(pf.invert(), paths)
    same(batch["image"], 255 - np.stack([Image.open(path) for path in paths]))


def test_rows_that_are_no_images_are_skipped(tmp_path):
    pf.write(tmp_path / "a.png", IMAGES[0])
    bad = [None, float("nan"), b"no picture", str(tmp_path / "missing.png"), np.zeros((0, 3), "uint8")]
    (batch,), reports = run_stage(pf.invert(), [*bad, str(tmp_path / "a.png")])
    assert len(reports) == len(bad)
    assert (batch["id"].tolist(), batch["source"].tolist()) == ([5], [str(tmp_path / "a.png")])
    same(batch["image"][0], 255 - IMAGES[0])


@pytest.mark.parametrize(
    ("text", "options", "error"),
    [
        ("crop(0, 0, 99, 99)", {}, pf.PipelineError),
        ("invert", {"layout": "hw"}, pf.ViewError),
        ("invert", {"device": "cuda:99"}, pf.DeviceError),
        ("resize(2000000, 2000000) | to(f32)", {}, pf.OutOfMemoryError),
    ],
)
def test_any_other_error_ends_the_job(text, options, error):
    with pytest.raises(error):
        run_stage(pf.Pipeline(text), IMAGES[:1], **options)


def test_a_column_of_numbers_ends_the_job():
    with pytest.raises(pf.ViewError, match="'id' holds numbers"):
        list(Stage(pf.invert(), "id", "image", print, {})({"id": np.arange(3)}))


@pytest.mark.filterwarnings("ignore:.*taken as data")
def test_actors_need_no_files_and_a_channel_of_data_stays_data(tmp_path):
    tifffile = pytest.importorskip("tifffile")
    for name, extra in (("data", "unspecified"), ("alpha", "unassalpha")):
        tifffile.imwrite(tmp_path / f"{name}.tif", np.full((5, 6, 4), 55, "uint8"), extrasamples=[extra])
    assert ray.get(ray.put(pf.read(tmp_path / "data.tif"))).alpha == "none"
    (tmp_path / "same.cube").write_text("LUT_1D_SIZE 2\n0 0 0\n1 1 1\n")
    second = pf.lut(tmp_path / "same.cube") | pf.invert()
    (tmp_path / "same.cube").unlink()

    files = ray.data.from_items(
        [{"id": name, "path": str(tmp_path / f"{name}.tif")} for name in ("data", "alpha")]
    )
    mirrored = map_images(files, pf.flip(), "path", actors=1, batch_size=1).materialize()
    rows = map_images(mirrored, second, "image", actors=1).take_all()
    assert {row["id"]: row["image"][0, 0, 3] for row in rows} == {"data": 200, "alpha": 55}
