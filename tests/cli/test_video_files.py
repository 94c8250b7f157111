"""Video files go through ffmpeg, and ffprobe says what they have kept."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from pictures import convert
from PIL import Image
from profiles import P3, as_shown, pq_signal, srgb_signal
from program import assert_same, call, load, noise, refused, save

pytestmark = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="no ffmpeg")
SDR = "-pix_fmt yuv420p -colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv"
PQ = "-colorspace bt2020nc -color_primaries bt2020 -color_trc smpte2084 -color_range tv"
HDR = f"-c:v libx265 -pix_fmt yuv420p10le {PQ}"
MASTERING = (
    "master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP(15635,16450)L(40000000,50):max-cll=2000,400"
)
UNEVEN = "-vf settb=1/30000,setpts=N*1001+N*N*37 -fps_mode passthrough -enc_time_base:v 1:30000"
COLORS = ["pix_fmt", "color_space", "color_primaries", "color_transfer", "color_range", "chroma_location"]
KEPT = ["codec_type", "codec_name", *COLORS, "sample_aspect_ratio", "field_order", "sample_rate", "channels"]


def ffmpeg(words, *more):
    return subprocess.run(
        ["ffmpeg", "-v", "error", "-y", *words.split(), *more], check=True, capture_output=True
    ).stdout


def clip(path, options=SDR, source="testsrc2=s=96x64:r=25:d=0.4", sound=True):
    ffmpeg(f"-f lavfi -i {source} {'-f lavfi -i sine=d=0.5' if sound else ''} {options}", f"file:{path}")
    return path


def probe(path, *options):
    command = ["ffprobe", "-v", "error", "-of", "json", *options, f"file:{path}"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def streams(path):
    return probe(path, "-show_streams")["streams"]


def facts(path):
    return [
        [stream.get(key) for key in KEPT] + [stream.get("tags", {}).get("language")]
        for stream in streams(path)
    ]


def times(path, stream="v:0"):
    return [frame["pts_time"] for frame in probe(path, "-select_streams", stream, "-show_frames")["frames"]]


def pixels(path, pix_fmt="gray"):
    return np.frombuffer(
        ffmpeg(f"-i file:{path} -map 0:v:0 -fps_mode passthrough -pix_fmt {pix_fmt} -f rawvideo -"), "u1"
    ).astype(int)


@pytest.mark.parametrize(
    ("name", "options"),
    [("in.mp4", SDR), ("in.mp4", HDR), ("in.mkv", SDR), ("in.ts", f"{SDR} -c:v libx264")],
    ids=["sdr", "hdr", "mkv", "ts"],
)
def test_a_graded_video_keeps_its_streams_times_and_tags(name, options):
    output = "out" + Path(clip(name, f"{options} {UNEVEN}")).suffix
    Path("look.cube").write_text("LUT_1D_SIZE 2\n1 1 1\n0 0 0\n")
    assert convert(name, output, pipeline='lut("look.cube")') == ""
    assert facts(output) == facts(name)
    assert times(output) == times(name)
    assert times(output, "a") == times(name, "a")
    assert len({round(step, 3) for step in np.diff(np.array(times(name), float))}) > 3
    assert ffmpeg(f"-i {output} -map 0:a -c copy -f data -") == ffmpeg(
        f"-i {name} -map 0:a -c copy -f data -"
    )
    assert np.abs(pixels(output) + pixels(name) - 255).mean() < 5


def test_subtitles_chapters_and_the_order_of_streams_stay():
    Path("words.srt").write_text("1\n00:00:00,100 --> 00:00:00,300\nHello\n")
    Path("meta.txt").write_text(
        ";FFMETADATA1\nlocation=+48.0000+011.0000/\n[CHAPTER]\nTIMEBASE=1/1000\nSTART=0\nEND=400\ntitle=One\n"
    )
    clip(
        "in.mp4",
        f"-i words.srt -i meta.txt -map_metadata 3 -map 1 -map 0 -map 2 "
        f"-c:s mov_text -metadata:s language=fra {SDR}",
    )
    for output in ("out.mp4", "out.mkv", "out.webm"):
        assert convert("in.mp4", output) == ""
        assert [it["codec_type"] for it in streams(output)][:3] == ["audio", "video", "subtitle"]
        assert [it["tags"]["language"] for it in streams(output)[:3]] == ["fra"] * 3
        assert b"Hello" in ffmpeg(f"-i {output} -f srt -")
        assert probe(output, "-show_chapters")["chapters"][0]["tags"]["title"] == "One"
        assert "48.0" not in str(probe(output, "-show_format")["format"]["tags"])
    assert facts("out.mp4") == facts("in.mp4")
    convert("in.mp4", "kept.mp4", "--keep-metadata")
    assert "48.0" in str(probe("kept.mp4", "-show_format")["format"]["tags"])
    assert "drops its stream 2 (subtitle)" in convert("in.mp4", "out.avi")


def test_a_turned_video_is_shown_the_same_way_up():
    data = bytearray(Path(clip("plain.mp4")).read_bytes())
    at = data.index(b"tkhd") + 44
    data[at : at + 20] = np.array([0, 65536, 0, -65536, 0], ">i4").tobytes()
    Path("in.mp4").write_bytes(data)
    convert("in.mp4", "out.mp4")
    assert streams("out.mp4")[0]["width"] == 64
    assert np.abs(pixels("out.mp4") - pixels("in.mp4")).mean() < 2


@pytest.mark.parametrize(
    "pix_fmt",
    [
        "yuv422p10le",
        "yuv444p",
        "yuv420p -color_range pc",
        "bgra",
        "gray",
        "yuv420p -aspect 2 -field_order tt",
    ],
)
def test_a_lossless_codec_stays_lossless(pix_fmt):
    clip("in.mkv", f"-c:v ffv1 -pix_fmt {pix_fmt}", sound=False)
    convert("in.mkv", "out.mkv")
    stored = pix_fmt.split()[0]
    assert_same(pixels("out.mkv", stored), pixels("in.mkv", stored))
    for key in ("codec_name", "pix_fmt", "sample_aspect_ratio"):
        assert streams("out.mkv")[0][key] == streams("in.mkv")[0][key]


def test_hdr_is_tone_mapped_for_pictures_and_on_request():
    Path("grey.raw").write_bytes(
        np.array([round(64 + 876 * pq_signal(50))] * 4096 + [512] * 2048, "<u2").tobytes() * 3
    )
    ffmpeg(
        f"-f rawvideo -s 64x64 -pix_fmt yuv420p10le {PQ} -i grey.raw "
        f"{HDR} -x265-params lossless=1:{MASTERING} in.mp4"
    )
    expected = 255 * srgb_signal(np.array(50 / 203))
    convert("in.mp4", "{frame}.jpg")
    assert np.abs(load("2.jpg") - expected).max() < 1.5
    convert("in.mp4", "out.yuv")
    assert Path("out.yuv").read_bytes() == Path("grey.raw").read_bytes()
    convert("in.mp4", "sdr.mp4", "--codec", "h264", pipeline="tonemap | dither")
    assert facts("sdr.mp4")[0][1:7] == ["h264", "yuv420p", "bt709", "bt709", "bt709", "tv"]
    assert np.abs(pixels("sdr.mp4") - expected).max() < 2.5
    convert("in.mp4", "hdr.mkv")
    levels = {key: value for data in streams("hdr.mkv")[0]["side_data_list"] for key, value in data.items()}
    assert (levels["max_content"], levels["max_luminance"], levels["red_x"]) == (2000, "4000/1", "17/25")


def test_a_picture_becomes_a_video_in_its_own_colours():
    Image.new("RGB", (64, 48), (200, 80, 60)).save("in.png", icc_profile=P3)
    convert("in.png", "out.mp4", "--frames", "5", "--fps", "50")
    assert times("out.mp4") == [f"{i / 50:.6f}" for i in range(5)]
    assert np.abs(pixels("out.mp4", "rgb24").reshape(-1, 3) - as_shown("in.png")[0, 0]).max() <= 3
    assert "odd side" in convert("in.png", "odd.mp4", pipeline="crop(0, 0, 33, 21)")


def test_time_is_that_of_each_frame():
    clip("in.mp4", f"{SDR} {UNEVEN}")
    convert(
        "in.mp4", "out.raw", "--out-format", "grayf32", pipeline="param time = 0; resize(1, 1) | map(time)"
    )
    np.testing.assert_allclose(np.fromfile("out.raw", "f4"), np.array(times("in.mp4"), float), atol=2e-6)


def test_codec_and_quality_are_heeded():
    clip("in.mp4", sound=False)
    for name, *options in (
        ["low.mp4", "--quality", "40"],
        ["high.mp4", "--quality", "95"],
        ["vp9.mp4", "--codec", "vp9", "--bitrate", "50k"],
    ):
        convert("in.mp4", name, *options)
    assert Path("low.mp4").stat().st_size < Path("high.mp4").stat().st_size / 2
    assert streams("vp9.mp4")[0]["codec_name"] == "vp9"
    assert "go with a video" in refused(2, "run", "", "in.mp4", "-o", "{frame}.png", "--codec", "vp9")


@pytest.mark.parametrize("name", ["-y.mp4", "concat:a|b.mp4", "pipe:1.mp4", "a b;$(c)'\"%03d.mp4"])
def test_names_stay_names(name):
    clip(name)
    result = call("run", "", f"--output={name}.mov", name if name[0] != "-" else f"./{name}")
    assert (result.returncode, result.stderr) == (0, b"")
    assert sorted(path.name for path in Path().iterdir()) == [name, f"{name}.mov"]
    assert times(f"{name}.mov") == times(name)


def test_failures_are_told_and_lose_nothing():
    whole = Path(clip("in.mp4", f"{SDR} -movflags faststart")).read_bytes()
    Path("out.mp4").write_text("old")
    assert "Unknown encoder 'nonesuch'" in refused(
        1, "run", "", "in.mp4", "-o", "out.mp4", "--codec", "nonesuch"
    )
    assert "the package ffmpeg" in refused(1, "run", "", "in.mp4", "-o", "out.mp4", PATH="")
    assert Path("out.mp4").read_text() == "old"
    Path("list.mp4").write_text("ffconcat version 1.0\nfile in.mp4\n")
    assert "this is text" in refused(1, "run", "", "list.mp4", "-o", "out.mp4")
    Path("cut.mp4").write_bytes(whole[:-1500])
    assert "ffmpeg" in refused(1, "run", "", "cut.mp4", "-o", "cut.mp4", "--overwrite")
    assert Path("cut.mp4").read_bytes() == whole[:-1500]
    convert("in.mp4", "in.mp4", "--overwrite", pipeline="resize(48, 32)")
    assert [it.get("width") for it in streams("in.mp4")] == [48, None]


def test_a_folder_run_writes_pictures_or_videos():
    save("phone/a.jpg", noise(8, 8, 3))
    clip("phone/b.MOV")
    assert "b.MOV: skipped, as it is a video" in convert("phone", "pictures/")
    assert "a.jpg: skipped, as it is a picture" in convert("phone", "videos/{stem}.mp4")
    assert [str(path) for path in sorted(Path().glob("[pv]i*/*"))] == ["pictures/a.jpg", "videos/b.mp4"]
