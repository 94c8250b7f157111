"""Y4M, and long pipes of frames, against the real ffmpeg."""

import io
import os
import pty
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from program import PROGRAM, call, load, noise, pixfuse, refused, save, usable_gpus

needs_ffmpeg = pytest.mark.skipif(shutil.which("ffmpeg") is None, reason="no ffmpeg")
GRAY = noise(9, 6, 8)
HEADER = b"YUV4MPEG2 W8 H6 F25:1 Ip A1:1 Cmono\n"


def y4m(frames, header=HEADER):
    return header + b"".join(b"FRAME\n" + frame.tobytes() for frame in frames)


def shell(command):
    command = command.replace("pixfuse", shlex.quote(str(PROGRAM))).replace("ffmpeg", "ffmpeg -v error -y")
    return subprocess.run(["bash", "-o", "pipefail", "-c", command], capture_output=True, timeout=300)


def output_of(command):
    result = shell(command)
    assert result.returncode == 0, result.stderr
    return result.stdout


def start(*args, **streams):
    return subprocess.Popen([PROGRAM, "run", *args], stdin=subprocess.PIPE, bufsize=0, **streams)


@needs_ffmpeg
@pytest.mark.parametrize(
    "name", ["yuv420p", "yuv422p", "yuv444p", "yuv420p10le", "yuv444p12le", "gray", "gray16le"]
)
def test_frames_pass_between_two_ffmpegs_unchanged(name):
    source = f"ffmpeg -f lavfi -i testsrc=size=66x37:duration=0.5 -pix_fmt {name} -strict -1"
    through = output_of(f"{source} -f yuv4mpegpipe - | pixfuse run '' - -o - | ffmpeg -i - -f rawvideo -")
    assert through == output_of(f"{source} -f rawvideo -")


@needs_ffmpeg
@pytest.mark.parametrize(("scale", "siting"), [("pc", "left"), ("tv", "center"), ("tv", "topleft")])
def test_rate_aspect_range_and_siting_carry_through(scale, siting):
    source = "ffmpeg -f lavfi -i testsrc=size=64x36:rate=30000/1001 -frames 7 -vf setsar=4/3 -pix_fmt yuv420p"
    source += f" -color_range {scale} -chroma_sample_location {siting} -f yuv4mpegpipe -"
    output_of(f"{source} | pixfuse run 'gamma(1.2) | resize(32, 18)' - -o out.y4m")
    entries = "width,height,sample_aspect_ratio,color_range,chroma_location,r_frame_rate,nb_read_frames"
    probed = output_of(f"ffprobe -v error -count_frames -show_entries stream={entries} -of csv=p=0 out.y4m")
    assert probed.decode().strip() == f"32,18,4:3,{scale},{siting},30000/1001,7"


@needs_ffmpeg
def test_the_range_tag_decides_what_codes_mean():
    for scale in ("pc", "tv"):
        source = f"ffmpeg -f lavfi -i color=0x336699:size=16x16 -frames 1 -vf scale=out_range={scale}"
        output_of(f"{source} -pix_fmt yuv444p -f yuv4mpegpipe - | pixfuse run '' - -o out.png")
        assert np.abs(load("out.png") - np.array([0x33, 0x66, 0x99])).max() <= 2


@needs_ffmpeg
def test_a_generator_makes_a_video_that_ffmpeg_plays():
    pipeline = "param frame = 0; generate(16, 8) { return vec3(frame / 10.0, 0.5, 0.25); }"
    assert call("run", pipeline, "--frames", "6", "--fps", "24000/1001", "-o", "out.y4m").returncode == 0
    assert Path("out.y4m").read_bytes().startswith(b"YUV4MPEG2 W16 H8 F24000:1001 ")
    frames = np.frombuffer(
        output_of("ffmpeg -i out.y4m -sws_flags accurate_rnd+full_chroma_int -f rawvideo -pix_fmt rgb24 -"),
        "u1",
    ).reshape(6, -1, 3)
    assert np.abs(frames - [[[25.5 * i, 127.5, 63.75]] for i in range(6)]).max() <= 2


@pytest.mark.parametrize("device", ["cpu", *usable_gpus()])
def test_each_frame_keeps_its_place_its_time_and_its_further_input(device):
    frames = noise(40, 6, 8) // 2
    for i in range(40):
        save(f"add/{i}.png", np.full((6, 8), i, "u1"))
    pipeline = "param time = 0; input add; map(p + add + time * 25 / 255)"
    result = call(
        "run", pipeline, "-", "--in", "add=add/{frame}.png", "-o", "-", "--device", device, stdin=y4m(frames)
    )
    assert (result.returncode, result.stderr) == (0, b"")
    assert result.stdout == y4m(frames + 2 * np.arange(40, dtype="u1")[:, None, None])


def test_the_output_may_be_raw_an_array_or_pictures():
    Path("in.y4m").write_bytes(y4m(GRAY).replace(b"FRAME\n", b"FRAME Xnote\n"))
    for output in ("out.yuv", "out.npy", "{frame}.png"):
        pixfuse("run", "invert", "in.y4m", "-o", output)
    assert Path("out.yuv").read_bytes() == np.load("out.npy").tobytes() == (255 - GRAY).tobytes()
    assert (load("8.png") == 255 - GRAY[8]).all()
    assert call("run", "", "in.y4m", "--out-format", "gray", "-o", "-").stdout == GRAY.tobytes()


@pytest.mark.parametrize("whole", [1, 2, 8])
@pytest.mark.parametrize("into", [3, 6, 53])
def test_a_cut_frame_is_an_error_after_the_whole_ones(whole, into):
    Path("in.y4m").write_bytes(y4m(GRAY)[: len(y4m(GRAY[:whole])) + into])
    for output in ("-", "out.y4m"):
        result = call("run", "", "in.y4m", "-o", output)
        assert result.returncode == 1
        assert result.stderr.startswith(f"pixfuse: in.y4m: it ends inside frame {whole}, ".encode())
        assert (result.stdout or Path(output).read_bytes()) == y4m(GRAY[:whole])


def test_a_cut_file_is_not_replaced_by_its_whole_frames():
    Path("in.y4m").write_bytes(y4m(GRAY)[:-1])
    refused(1, "run", "invert", "in.y4m", "-o", "in.y4m", "--overwrite")
    assert Path("in.y4m").read_bytes() == y4m(GRAY)[:-1]


def test_an_error_names_its_frame_and_follows_the_earlier_ones():
    result = call("run", "param frame = 0; gamma(6 - frame) | map(0 * p)", "-", "-o", "-", stdin=y4m(GRAY))
    assert (result.returncode, result.stdout) == (2, y4m(0 * GRAY[:6]))
    assert result.stderr.startswith(b"pixfuse: standard input, frame 6: ")


def test_a_closed_pipe_ends_the_run_quietly():
    result = shell(
        "pixfuse run 'testcard(640, 480)' --frames 1000000 --out-format rgb24 -o - | head -c 9999999"
    )
    assert (result.returncode, result.stderr, len(result.stdout)) == (0, b"", 9999999)


def test_a_frame_comes_out_without_waiting_for_the_next():
    with start("invert", "-", "--size", "8x6", "--format", "gray", "-o", "-", stdout=subprocess.PIPE) as run:
        for frame in GRAY:
            run.stdin.write(frame.tobytes())
            assert run.stdout.read(frame.size) == (255 - frame).tobytes()
    assert run.returncode == 0


def test_reading_runs_ahead_of_writing_but_only_by_a_few_frames():
    frame = bytes(4 << 20)  # Far more than a pipe holds.
    with start("", "-", "--size", "2048x2048", "--format", "gray", "-o", "-", stdout=subprocess.PIPE) as run:
        stdin, stdout = io.BufferedWriter(run.stdin), io.BufferedReader(run.stdout)

        def peak_kilobytes_after(frames):
            for _ in range(frames):
                stdin.write(frame)
                stdin.flush()
                stdout.read(len(frame))
            return int(Path(f"/proc/{run.pid}/status").read_text().split("VmHWM:")[1].split()[0])

        peak_kilobytes_after(2)
        stdin.write(3 * frame)  # This would never end if the program waited to write the first.
        early = peak_kilobytes_after(10)
        assert peak_kilobytes_after(100) < early + 40_000  # A sanitizer keeps 32 MB that were freed.
        stdin.close()
        assert len(stdout.read()) == 3 * len(frame)


def test_progress_shows_on_a_terminal():
    Path("in.y4m").write_bytes(y4m(GRAY))
    ours, theirs = pty.openpty()
    subprocess.run([PROGRAM, "run", "", "in.y4m", "-o", "out.y4m"], stderr=theirs, check=True)
    os.close(theirs)
    assert b"pixfuse: [################] frame 9 of 9, " in os.read(ours, 4096)
    os.close(ours)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"YUV4MPEG2 W8 H6", "ends inside its Y4M header"),
        (HEADER, "a Y4M header, but no frame"),
        (y4m(GRAY, b"YUV4MPEG2 W8 Cmono\n"), "no width or no height"),
        (y4m(GRAY, b"YUV4MPEG2 W8 H-6\n"), "a bad field, 'H-6'"),
        (y4m(GRAY, b"YUV4MPEG2 W8 H6 F25\n"), "a bad field, 'F25'"),
        (y4m(GRAY, b"YUV4MPEG2 W8 H6 C411\n"), "colour space '411' is not supported"),
        (y4m(GRAY, b"YUV4MPEG2 W20000 H20000\n"), "it ends inside frame 0"),
        (y4m(GRAY, b"YUV4MPEG2 W2000000000 H20000\n"), "over the limit of 1,073,741,824 pixels"),
        (HEADER + 9 * b"not a frame", "does not start with FRAME"),
        (b"Yes", "this is neither an image file nor Y4M"),
    ],
)
def test_bad_files_are_refused(data, cause):
    Path("in.y4m").write_bytes(data)
    assert cause in refused(1, "run", "", "in.y4m", "-o", "out.y4m")
