"""Turns a batch of NV12 frames into a detector's input, and maps a point that it found back to the frame.

python examples/detector_batch.py [first.png]
"""

import sys

import numpy
import pixfuse as pf

WIDTH, HEIGHT, SIDE = 1920, 1080, 640

# A decoder's frames: 1080 rows of luma over 540 of chroma. As torch or CuPy arrays, they stay on the GPU.
frames = numpy.stack([(pf.testcard(WIDTH, HEIGHT) | pf.to("nv12", "bt709"))()] * 8)

prepare = pf.letterbox(SIDE, SIDE, filter="linear", antialias=False, fill=114 / 255) | pf.to("f16", "planar")
batch = prepare(frames, format="nv12 bt709")
print(f"{frames.dtype} {frames.shape} -> {batch.dtype} {batch.shape}")

at = pf.letterbox_placement(WIDTH, HEIGHT, SIDE, SIDE)
u, v = 320, 320
print(f"({u}, {v}) is ({(u - at.x) / at.scale_x:.0f}, {(v - at.y) / at.scale_y:.0f}) in the frame")

if len(sys.argv) > 1:
    pf.write(sys.argv[1], pf.to("u8")(batch[0]))
