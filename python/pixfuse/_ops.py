"""A function for each op. Written by scripts/write_ops.py from the entries in src/ops."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Literal

from ._arguments import Flag, Number, Numbers
from ._op import op
from ._pipeline import Pipeline
from .glsl import Pixel, Value

__all__ = [
    "autocontrast",
    "bilateral",
    "box",
    "brightness",
    "center_crop",
    "clahe",
    "clamp",
    "color_jitter",
    "colorspace",
    "contrast",
    "correlate",
    "crop",
    "demosaic",
    "dilate",
    "dither",
    "equalize",
    "erode",
    "fit_tiles",
    "flatten",
    "flip",
    "gamma",
    "gaussian",
    "generate",
    "gray",
    "grey",
    "histogram",
    "hue",
    "invert",
    "labels",
    "letterbox",
    "linear_to_srgb",
    "lut",
    "map",
    "matrix",
    "maximum",
    "mean",
    "median",
    "minimum",
    "mix",
    "normalize",
    "over",
    "overlay",
    "pad",
    "pad_mask",
    "pad_to",
    "patchify",
    "percentile",
    "posterize",
    "premultiply",
    "pyramid",
    "pyrdown",
    "pyrup",
    "rand_augment",
    "random_affine",
    "random_crop",
    "random_erase",
    "random_flip",
    "random_resized_crop",
    "remap",
    "resize",
    "rgb",
    "rotate",
    "saturation",
    "separable",
    "shader",
    "sharpen",
    "sharpness",
    "sobel",
    "solarize",
    "srgb_to_linear",
    "standardize",
    "stddev",
    "swizzle",
    "testcard",
    "threshold",
    "to",
    "tonemap",
    "transpose",
    "trivial_augment",
    "unpremultiply",
    "unsharp",
    "warp_affine",
    "warp_perspective",
]


def autocontrast(
    cutoff: Numbers | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Stretches each colour so that its darkest sample becomes black, and its brightest white.

    A flat colour stays as it is. On u8 it equals Pillow's.

    Args:
        cutoff: the percent of the samples to ignore at each end, or [dark, bright]; 0 by default.
        when: the images for which it is false stay as they are.
    """
    return op("autocontrast", cutoff=cutoff, when=when)


def bilateral(
    diameter: Number | None = None,
    sigma_color: Number | None = None,
    sigma_space: Number | None = None,
    border: Literal["reflect101", "replicate", "reflect", "wrap", "constant"] | None = None,
    fill: Numbers | str | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Smooths, but keeps edges.

    Each pixel within diameter / 2, rounded down and at least 1, weighs exp(-d^2 / (2 sigma_color^2) - r^2
    / (2 sigma_space^2)), where r is its distance and d is the sum of the absolute differences of its
    colours, as in OpenCV's bilateralFilter. Colour is weighed by alpha, which passes through.

    Args:
        diameter: in pixels, up to 101; 5 by default.
        sigma_color: a fraction of full scale: OpenCV's 50 is 50/255; 0.2 by default.
        sigma_space: in pixels; 3 by default.
        border: what lies beyond the edge; reflect101 by default.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
        when: the images for which it is false stay as they are.
    """
    return op(
        "bilateral",
        diameter=diameter,
        sigma_color=sigma_color,
        sigma_space=sigma_space,
        border=border,
        fill=fill,
        when=when,
    )


def box(
    size: Numbers,
    border: Literal["reflect101", "replicate", "reflect", "wrap", "constant"] | None = None,
    fill: Numbers | str | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Takes the mean of a rectangle around each pixel.

    A side of n starts n / 2 pixels before it. Colour is weighed by alpha.

    Args:
        size: in pixels: one number or [x, y].
        border: what lies beyond the edge; reflect101 by default.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
        when: the images for which it is false stay as they are.
    """
    return op("box", size=size, border=border, fill=fill, when=when)


def brightness(
    factor: Numbers,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Turns each colour v into factor * v.

    Args:
        factor: one value, or one a colour; 1 changes nothing.
        when: the images for which it is false stay as they are.
    """
    return op("brightness", factor=factor, when=when)


def center_crop(
    w: Number,
    h: Number | None = None,
    round: Literal["down", "even", "transformers"] | None = None,
    border: Literal["reflect101", "replicate", "reflect", "wrap", "constant"] | None = None,
    fill: Numbers | str | None = None,
) -> Pipeline:
    """Keeps a box in the middle of the image.

    It starts at half of the spare pixels.

    Args:
        w: the box's width.
        h: the box's height; w by default.
        round: where half of an odd number goes; torchvision's goes to even. An odd pixel of padding goes
            last, or for transformers first; down by default.
        border: what lies beyond the edge; without one, the box must lie inside.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
    """
    return op("center_crop", w=w, h=h, round=round, border=border, fill=fill)


def clahe(
    clip: Number | None = None,
    tiles: Numbers | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Equalises each colour by the histograms of the tiles around each pixel, with a limit on their bins.

    On grey u8 and u16 it is within one code of OpenCV's.

    Args:
        clip: the most that a bin may hold, in times their mean; 0 is no limit; 2 by default.
        tiles: along each side, or [across, down]; 8 by default.
        when: the images for which it is false stay as they are.
    """
    return op("clahe", clip=clip, tiles=tiles, when=when)


def clamp(
    min: Numbers | None = None,
    max: Numbers | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Limits each colour to [min, max].

    NaN becomes min.

    Args:
        min: one value, or one a colour; 0 by default.
        max: likewise; 1 by default, but required where there is no full scale.
        when: the images for which it is false stay as they are.
    """
    return op("clamp", min=min, max=max, when=when)


def color_jitter(
    brightness: Numbers | None = None,
    contrast: Numbers | None = None,
    saturation: Numbers | None = None,
    hue: Numbers | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Changes brightness, contrast, saturation and hue by random amounts, in a random order.

    It clamps after each. On u8 it equals torchvision's ColorJitter on a Pillow image.

    Args:
        brightness: the factor's range: [low, high], or how far from 1.
        contrast: the factor's range: [low, high], or how far from 1.
        saturation: the factor's range: [low, high], or how far from 1.
        hue: in turns, from -0.5 to 0.5: [low, high], or how far from 0.
        when: the images for which it is false stay as they are.
    """
    return op(
        "color_jitter",
        brightness=brightness,
        contrast=contrast,
        saturation=saturation,
        hue=hue,
        when=when,
    )


def colorspace(
    from_: Numbers | str,
    to: Numbers | str,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Converts colours from one space to another, and tags a file or a video with the new one.

    bt709 and bt2020 have the camera's curve of BT.709; pq and hlg have BT.2020's primaries, and linear has
    sRGB's. Linear light is 1 at white, which in HDR is 203 nits. Colours that the new space lacks are
    clipped, except in floats. With one space for both, it only tags.

    Args:
        from_: the input's, by name or as H.273's [primaries, transfer].
        to: likewise the result's.
        when: the images for which it is false stay as they are.
    """
    return op("colorspace", from_=from_, to=to, when=when)


def contrast(
    factor: Numbers,
    pivot: Numbers | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Turns each colour v into pivot + factor * (v - pivot).

    Args:
        factor: one value, or one a colour; 1 changes nothing.
        pivot: the value that stays as it is; 0.5 by default.
        when: the images for which it is false stay as they are.
    """
    return op("contrast", factor=factor, pivot=pivot, when=when)


def correlate(
    taps: Numbers,
    width: Number | None = None,
    border: Literal["reflect101", "replicate", "reflect", "wrap", "constant"] | None = None,
    fill: Numbers | str | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Correlates with a rectangle of taps.

    With w by h taps, output (x, y) is the sum of taps[j * w + i] * in(x + i - w / 2, y + j - h / 2). Taps
    with a gain within 5% of 1 average, so they weigh colour by alpha; others pass alpha through.

    Args:
        taps: by rows; up to 225.
        width: the taps in a row; by default they make a square.
        border: what lies beyond the edge; reflect101 by default.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
        when: the images for which it is false stay as they are.
    """
    return op("correlate", taps=taps, width=width, border=border, fill=fill, when=when)


def crop(
    x: Number,
    y: Number,
    w: Number,
    h: Number,
    border: Literal["reflect101", "replicate", "reflect", "wrap", "constant"] | None = None,
    fill: Numbers | str | None = None,
) -> Pipeline:
    """Keeps a box of the image.

    Args:
        x: the box's first column.
        y: the box's first row.
        w: the box's width.
        h: the box's height.
        border: what lies beyond the edge; without one, the box must lie inside.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
    """
    return op("crop", x=x, y=y, w=w, h=h, border=border, fill=fill)


def demosaic(
    pattern: Literal["rggb", "grbg", "gbrg", "bggr"],
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Makes RGB from a Bayer mosaic, bilinearly.

    Each missing colour is the mean of the two or four nearest samples of it. The border is reflect101,
    which keeps the pattern.

    Args:
        pattern: the top-left four pixels, by rows; OpenCV's BayerBG is rggb.
        when: the images for which it is false stay as they are.
    """
    return op("demosaic", pattern=pattern, when=when)


def dilate(
    size: Numbers | None = None,
    border: Literal["reflect101", "replicate", "reflect", "wrap", "constant"] | None = None,
    fill: Numbers | str | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Takes the maximum of a rectangle around each pixel.

    Each channel, alpha too, is ranked alone.

    Args:
        size: one number or [x, y], up to 255; a side of n starts n / 2 pixels before the pixel; 3 by
            default.
        border: what lies beyond the edge; reflect101 by default.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
        when: the images for which it is false stay as they are.
    """
    return op("dilate", size=size, border=border, fill=fill, when=when)


def dither(
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Makes the result u8, with a fine, fixed pattern that hides the steps in smooth gradients.

    Each colour goes to one of the two nearest codes, so that the mean of an area keeps its value. YUV
    stays YUV.

    Args:
        when: the images for which it is false stay as they are.
    """
    return op("dither", when=when)


def equalize(
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Spreads each colour's samples evenly from black to white.

    A sample becomes the share that is darker, of those below the brightest. A flat colour stays as it is.
    On u8 it equals Pillow's.

    Args:
        when: the images for which it is false stay as they are.
    """
    return op("equalize", when=when)


def erode(
    size: Numbers | None = None,
    border: Literal["reflect101", "replicate", "reflect", "wrap", "constant"] | None = None,
    fill: Numbers | str | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Takes the minimum of a rectangle around each pixel.

    Each channel, alpha too, is ranked alone.

    Args:
        size: one number or [x, y], up to 255; a side of n starts n / 2 pixels before the pixel; 3 by
            default.
        border: what lies beyond the edge; reflect101 by default.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
        when: the images for which it is false stay as they are.
    """
    return op("erode", size=size, border=border, fill=fill, when=when)


def fit_tiles(
    w: Number,
    h: Number,
    grids: Numbers,
    filter: Literal["nearest", "linear", "cubic", "lanczos", "area"] | None = None,
    antialias: Flag | None = None,
    a: Number | None = None,
    like: Literal["pillow", "opencv", "torch"] | None = None,
    fit: Literal["stretch", "pad"] | None = None,
    fill: Numbers | str | None = None,
) -> Pipeline:
    """Resizes to the grid of tiles that suits the image best, for patchify to cut apart.

    stretch takes the grid that is nearest in shape, as InternVL does. pad takes the one that keeps the
    most pixels, and then wastes the fewest, as LLaVA-NeXT does.

    Args:
        w: a tile's width.
        h: a tile's height.
        grids: columns and rows, for each grid in turn.
        filter: cubic by default, or for labels nearest; bilinear and bicubic are other names for linear
            and cubic.
        antialias: widens linear, cubic and lanczos by the shrink factor; true by default.
        a: the cubic's constant, from -1 to 0; -0.5 by default.
        like: gives that library's result, and takes its defaults.
        fit: pad keeps the shape; stretch by default.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
    """
    return op(
        "fit_tiles",
        w=w,
        h=h,
        grids=grids,
        filter=filter,
        antialias=antialias,
        a=a,
        like=like,
        fit=fit,
        fill=fill,
    )


def flatten(
    color: Numbers | str | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Lays the image over a plain colour, which leaves it without alpha.

    Grey becomes RGB if the colour has three values. An image without alpha stays as it is.

    Args:
        color: one value, or R, G and B; white by default.
        when: the images for which it is false stay as they are.
    """
    return op("flatten", color=color, when=when)


def flip(
    direction: Literal["horizontal", "vertical", "both"] | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Mirrors the image.

    Args:
        direction: horizontal swaps left and right; horizontal by default.
        when: the images for which it is false stay as they are.
    """
    return op("flip", direction=direction, when=when)


def gamma(
    g: Numbers,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Raises each colour to the power 1/g.

    Negative values and NaN become 0.

    Args:
        g: one value, or one a colour.
        when: the images for which it is false stay as they are.
    """
    return op("gamma", g=g, when=when)


def gaussian(
    sigma: Numbers,
    radius: Numbers | None = None,
    border: Literal["reflect101", "replicate", "reflect", "wrap", "constant"] | None = None,
    fill: Numbers | str | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Blurs with a Gaussian.

    The taps are exp(-k^2 / (2 sigma^2)) for k from -radius to radius, divided by their sum. Colour is
    weighed by alpha.

    Args:
        sigma: in pixels: one number or [x, y]; 0 leaves an axis as it is.
        radius: one number or [x, y]; ceil(3 sigma) by default.
        border: what lies beyond the edge; reflect101 by default.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
        when: the images for which it is false stay as they are.
    """
    return op("gaussian", sigma=sigma, radius=radius, border=border, fill=fill, when=when)


def generate(
    w: Number,
    h: Number,
    code: str,
    border: Literal["reflect101", "replicate", "reflect", "wrap", "constant"] | None = None,
    fill: Numbers | str | None = None,
) -> Pipeline:
    """Draws an f32 image with your own code.

    It is map without a pixel p, as in generate(640, 480) { return vec3(vec2(x, y) / size, 0); }.

    Args:
        w: the width.
        h: the height.
        code: statements in braces.
        border: what lies beyond the edge; by default, reflect101 for at and 0 for sample.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
    """
    return op("generate", w=w, h=h, code=code, border=border, fill=fill)


def gray(
    weights: Literal["bt601", "bt709", "bt2020", "pillow"] | None = None,
    keep_alpha: Flag | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Makes one channel of luma.

    bt601 is 0.299 R + 0.587 G + 0.114 B; bt709 has 0.2126, 0.7152 and 0.0722; bt2020 has 0.2627, 0.678 and
    0.0593; pillow is bt601 with Pillow's rounding. Grey stays as it is.

    Args:
        weights: whose weights to use; bt601 by default.
        keep_alpha: whether an alpha stays, as a second channel; false by default.
        when: the images for which it is false stay as they are.
    """
    return op("gray", weights=weights, keep_alpha=keep_alpha, when=when)


def histogram(
    bins: Number | None = None,
    range: Numbers | None = None,
) -> Pipeline:
    """Counts each colour's samples in equal bins, as one row of i32.

    Without a range, the bins share all the values of an 8- or 16-bit type, or for floats those from 0 to
    1; for labels and i32, bin k counts the number k. Samples outside the range are left out, and its top
    belongs to the last bin.

    Args:
        bins: the result's width; 256 by default.
        range: [low, high], as sample values.
    """
    return op("histogram", bins=bins, range=range)


def hue(
    degrees: Number,
    model: Literal["ycbcr", "hsv"] | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Turns hues by an angle, and keeps luma.

    With Y = 0.299 R + 0.587 G + 0.114 B, Cb = (B - Y) / 1.772 and Cr = (R - Y) / 1.402, Cb becomes Cb cos
    - Cr sin, and Cr becomes Cb sin + Cr cos. hue(degrees, hsv) keeps HSV's saturation and value instead,
    and on u8 is within one code of torchvision's on a Pillow image.

    Args:
        degrees: a positive angle takes red towards yellow.
        model: whose hue it is; ycbcr by default.
        when: the images for which it is false stay as they are.
    """
    return op("hue", degrees=degrees, model=model, when=when)


def invert(
    max: Numbers | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Turns each colour v into max - v.

    On i32 the result is exact, and wraps.

    Args:
        max: one value, or one a colour; 1 by default, but required where there is no full scale.
        when: the images for which it is false stay as they are.
    """
    return op("invert", max=max, when=when)


def labels(
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Marks the samples as class numbers.

    Resizes and warps then take the nearest sample, fill is a class number, and ops that would blend
    refuse. At the start of a pipeline, it takes the indices of a palette image.

    Args:
        when: the images for which it is false stay as they are.
    """
    return op("labels", when=when)


def letterbox(
    w: Number,
    h: Number,
    filter: Literal["nearest", "linear", "cubic", "lanczos", "area"] | None = None,
    antialias: Flag | None = None,
    a: Number | None = None,
    like: Literal["pillow", "opencv", "torch"] | None = None,
    enlarge: Flag | None = None,
    fill: Numbers | str | None = None,
) -> Pipeline:
    """Resizes to fit inside w by h with the same shape, and pads to that size.

    The inner size rounds to nearest, with halves to even, and an odd spare pixel goes right or below.

    Args:
        w: the output's width.
        h: the output's height.
        filter: cubic by default, or for labels nearest; bilinear and bicubic are other names for linear
            and cubic.
        antialias: widens linear, cubic and lanczos by the shrink factor; true by default.
        a: the cubic's constant, from -1 to 0; -0.5 by default.
        like: gives that library's result, and takes its defaults.
        enlarge: false lets no side grow; true by default.
        fill: the padding: one value, one a colour or one a channel; all 0 by default.
    """
    return op(
        "letterbox",
        w=w,
        h=h,
        filter=filter,
        antialias=antialias,
        a=a,
        like=like,
        enlarge=enlarge,
        fill=fill,
    )


def linear_to_srgb(
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Encodes linear light as sRGB.

    Each colour v becomes 12.92 v up to 0.0031308, and 1.055 v^(1/2.4) - 0.055 above.

    Args:
        when: the images for which it is false stay as they are.
    """
    return op("linear_to_srgb", when=when)


def lut(
    file: str | os.PathLike[str],
    interpolation: Literal["tetrahedral", "trilinear"] | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Looks each colour up in a .cube file.

    The file holds a 1D table, a 3D table, or a 1D shaper and then a 3D table. Inputs are clamped to its
    domain (DOMAIN_MIN and DOMAIN_MAX, or Resolve's INPUT_RANGE), and NaN counts as the low end. Under
    LUT_IN_VIDEO_RANGE and LUT_OUT_VIDEO_RANGE, that side of the table has black at 64/1023 and white at
    940/1023. A 1D table is interpolated linearly. Grey becomes RGB. With LUT_4D_SIZE, up to 33, a table
    takes four channels, such as inks, to RGB. The file is read once, when the pipeline is made.

    Args:
        file: the path, in quotes.
        interpolation: within a cell of a 3D table; tetrahedral by default.
        when: the images for which it is false stay as they are.
    """
    return op("lut", file=file, interpolation=interpolation, when=when)


def map(
    code: str | Callable[[Pixel], Value],
    border: Literal["reflect101", "replicate", "reflect", "wrap", "constant"] | None = None,
    fill: Numbers | str | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Runs your own code, a subset of GLSL, on each pixel.

    Write map(1 - p), or map { ...; return p; }. p is the pixel, x and y are its position and size is the
    image's; params and named images are in scope too. The type that is returned sets the number of
    channels. pixel-code.md has the language.

    Args:
        code: an expression, or statements in braces.
        border: what lies beyond the edge; by default, reflect101 for at and 0 for sample.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
        when: the images for which it is false stay as they are.
    """
    return op("map", code=code, border=border, fill=fill, when=when)


def matrix(
    m: Numbers,
    rows: Number | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Multiplies the channels by a matrix, and makes one for each row.

    A row has a number for each channel, and perhaps one more, which is added. Alpha passes through.

    Args:
        m: by rows; for R, G and B, 9 or 12 numbers.
        rows: needed unless colours have three, or only one shape suits the numbers.
        when: the images for which it is false stay as they are.
    """
    return op("matrix", m=m, rows=rows, when=when)


def maximum() -> Pipeline:
    """Gives the greatest sample of each colour, as one pixel of the image's type."""
    return op("maximum")


def mean() -> Pipeline:
    """Gives the mean of each colour, as one pixel of f32."""
    return op("mean")


def median(
    size: Number | None = None,
    border: Literal["reflect101", "replicate", "reflect", "wrap", "constant"] | None = None,
    fill: Numbers | str | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Takes the median of a square around each pixel.

    Each channel, alpha too, is ranked alone. OpenCV's medianBlur is border=replicate.

    Args:
        size: 3, 5 or 7; 3 by default.
        border: what lies beyond the edge; reflect101 by default.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
        when: the images for which it is false stay as they are.
    """
    return op("median", size=size, border=border, fill=fill, when=when)


def minimum() -> Pipeline:
    """Gives the least sample of each colour, as one pixel of the image's type."""
    return op("minimum")


def mix(
    other: str,
    amount: Number | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Fades towards another image of the same size.

    With colours multiplied by their alpha, each channel is image * (1 - amount) + other * amount. A
    missing alpha is 1, grey spreads to colour, and the result has an alpha if either has.

    Args:
        other: the image at amount=1.
        amount: beyond 0 and 1, it extrapolates; 0.5 by default.
        when: the images for which it is false stay as they are.
    """
    return op("mix", other=other, amount=amount, when=when)


def normalize(
    mean: Numbers,
    std: Numbers,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Turns each colour v into (v - mean) / std.

    The result is f32, or f64 from f64.

    Args:
        mean: one value, or one a colour.
        std: likewise.
        when: the images for which it is false stay as they are.
    """
    return op("normalize", mean=mean, std=std, when=when)


def over(
    background: str,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Lays the image over a background of the same size.

    With colours multiplied by their alpha, each channel is image + background * (1 - the image's alpha). A
    missing alpha is 1, grey spreads to colour, and the result has an alpha if the background has.

    Args:
        background: what shows through.
        when: the images for which it is false stay as they are.
    """
    return op("over", background=background, when=when)


def overlay(
    image: str,
    anchor: Literal[
        "top_left",
        "top",
        "top_right",
        "left",
        "center",
        "right",
        "bottom_left",
        "bottom",
        "bottom_right",
    ]
    | None = None,
    margin: Numbers | None = None,
    width: Number | None = None,
    opacity: Number | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Lays another image, such as a watermark, over a part of this one.

    That image may have any size, and what lies past the edge is cut off. Grey spreads to colour if either
    has colours.

    Args:
        image: what goes on top.
        anchor: where it goes; bottom_right by default.
        margin: from the edges that it is anchored to: one number or [x, y]; in pixels or, under 1, as a
            share of the shorter side; 0 by default.
        width: what it is resized to: in pixels or, up to 1, as a share of this image's width.
        opacity: from 0 to 1; 1 by default.
        when: the images for which it is false stay as they are.
    """
    return op("overlay", image=image, anchor=anchor, margin=margin, width=width, opacity=opacity, when=when)


def pad(
    sides: Numbers | None = None,
    left: Number | None = None,
    top: Number | None = None,
    right: Number | None = None,
    bottom: Number | None = None,
    border: Literal["reflect101", "replicate", "reflect", "wrap", "constant"] | None = None,
    fill: Numbers | str | None = None,
) -> Pipeline:
    """Adds pixels around the image.

    Args:
        sides: how many: one number, [x, y] or [left, top, right, bottom].
        left: that side alone.
        top: that side alone.
        right: that side alone.
        bottom: that side alone.
        border: what lies beyond the edge; constant by default.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
    """
    return op("pad", sides=sides, left=left, top=top, right=right, bottom=bottom, border=border, fill=fill)


def pad_mask(
    w: Number | None = None,
    h: Number | None = None,
) -> Pipeline:
    """Makes a bool image of the size that pad_to would, which is true where the image lies.

    Args:
        w: the result's width; by default that of the widest image of a list; padded_width by default.
        h: likewise its height; padded_height by default.
    """
    return op("pad_mask", w=w, h=h)


def pad_to(
    w: Number | None = None,
    h: Number | None = None,
    fill: Numbers | str | None = None,
) -> Pipeline:
    """Pads the image on the right and below, to a size or to that of the largest image of a list.

    Args:
        w: the result's width; by default that of the widest image of a list; padded_width by default.
        h: likewise its height; padded_height by default.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
    """
    return op("pad_to", w=w, h=h, fill=fill)


def patchify(
    size: Numbers,
    channels: Literal["last", "first"] | None = None,
    merge: Number | None = None,
    copies: Number | None = None,
) -> Pipeline:
    """Cuts the image into patches or tiles, and makes a row of each.

    Patches, and the pixels in each, go by rows.

    Args:
        size: of a patch: one number or [width, height].
        channels: first gives a grey image, with a row for each channel of each patch; last by default.
        merge: the patches of each square of so many a side follow each other; 1 by default.
        copies: with channels=first, how often each row stands, as for the frames of a video; 1 by default.
    """
    return op("patchify", size=size, channels=channels, merge=merge, copies=copies)


def percentile(
    q: Numbers,
) -> Pipeline:
    """Gives the value of each colour that so many percent of its samples lie below, as f32.

    Between two samples it goes linearly, as NumPy's does, so percentile(50) is the median.

    Args:
        q: from 0 to 100; up to 16 give a row of as many pixels.
    """
    return op("percentile", q=q)


def posterize(
    bits: Number,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Rounds each colour down to one of 2^bits levels.

    On u8 it keeps the highest bits, as Pillow does.

    Args:
        bits: a whole number from 0 to 24.
        when: the images for which it is false stay as they are.
    """
    return op("posterize", bits=bits, when=when)


def premultiply(
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Multiplies colour by alpha, and marks the image as premultiplied.

    An image that is so marked already, or has no alpha, stays as it is.

    Args:
        when: the images for which it is false stay as they are.
    """
    return op("premultiply", when=when)


def pyramid(
    levels: Number,
    taps: Numbers | None = None,
    border: Literal["reflect101", "replicate", "reflect", "wrap", "constant"] | None = None,
    fill: Numbers | str | None = None,
    name: str | None = None,
) -> Pipeline:
    """Applies pyrdown again and again, with an output for each level.

    They are called level1, which has half the size, level2 and so on, and the chain goes on with the
    smallest. Nothing is rounded between levels.

    Args:
        levels: how many times to halve.
        taps: for both axes; [1, 4, 6, 4, 1] / 16 by default.
        border: what lies beyond the edge; reflect101 by default.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
        name: what the outputs' names start with; level by default.
    """
    return op("pyramid", levels=levels, taps=taps, border=border, fill=fill, name=name)


def pyrdown(
    taps: Numbers | None = None,
    border: Literal["reflect101", "replicate", "reflect", "wrap", "constant"] | None = None,
    fill: Numbers | str | None = None,
) -> Pipeline:
    """Blurs, and halves each side.

    It is separable(taps, step=2): the even samples are kept, and a side of s pixels becomes (s + 1) / 2.

    Args:
        taps: for both axes; [1, 4, 6, 4, 1] / 16 by default.
        border: what lies beyond the edge; reflect101 by default.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
    """
    return op("pyrdown", taps=taps, border=border, fill=fill)


def pyrup(
    border: Literal["reflect101", "replicate", "reflect", "wrap", "constant"] | None = None,
    fill: Numbers | str | None = None,
) -> Pipeline:
    """Doubles each side, and blurs.

    Along each axis, output 2i is (in[i - 1] + 6 in[i] + in[i + 1]) / 8, and output 2i + 1 is (in[i] + in[i
    + 1]) / 2. As in OpenCV, reflect101 mirrors the result, so the last input sample repeats. Colour is
    weighed by alpha.

    Args:
        border: what lies beyond the edge; reflect101 by default.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
    """
    return op("pyrup", border=border, fill=fill)


def rand_augment(
    count: Number | None = None,
    magnitude: Number | None = None,
    like: Literal["torchvision", "timm"] | None = None,
    filter: Literal["nearest", "linear", "cubic", "random"] | None = None,
    fill: Numbers | str | None = None,
    bins: Number | None = None,
    std: Number | None = None,
    max_magnitude: Number | None = None,
    p: Number | None = None,
    increasing: Flag | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Makes some random changes of tone or geometry to each image, in turn.

    On u8 it is within one code, for each change, of that library's RandAugment on a Pillow image.

    Args:
        count: how many changes, up to 8; 2 by default.
        magnitude: torchvision's bin, or timm's level out of 10; 9 by default.
        like: whose changes and amounts; torchvision by default.
        filter: of the warps; nearest by default, or for timm cubic; random is linear or cubic.
        fill: for what a warp uncovers: one value, one a colour or one a channel; all 0 by default.
        bins: torchvision's number of magnitudes; 31 by default.
        std: timm's standard deviation of the magnitude; past 100, it is drawn evenly from 0 up.
        max_magnitude: timm's limit on the magnitude; 10 by default.
        p: timm's chance that a change is made; 0.5 by default.
        increasing: timm's inc1, under which all changes grow with the magnitude.
        when: the images for which it is false stay as they are.
    """
    return op(
        "rand_augment",
        count=count,
        magnitude=magnitude,
        like=like,
        filter=filter,
        fill=fill,
        bins=bins,
        std=std,
        max_magnitude=max_magnitude,
        p=p,
        increasing=increasing,
        when=when,
    )


def random_affine(
    degrees: Numbers | None = None,
    translate: Numbers | None = None,
    scale: Numbers | None = None,
    shear: Numbers | None = None,
    shear_y: Numbers | None = None,
    filter: Literal["nearest", "linear", "cubic", "random"] | None = None,
    fill: Numbers | str | None = None,
    center: Numbers | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Turns, shifts, scales and shears each image by random amounts.

    On u8 it is within one code of torchvision's RandomAffine on a Pillow image.

    Args:
        degrees: clockwise: [low, high], or how far either way; 0 by default.
        translate: the furthest shift, as a share of the side: one number or [x, y]; 0 by default.
        scale: the range of the factor; [1, 1] by default.
        shear: degrees along x: [low, high], or how far either way; 0 by default.
        shear_y: likewise along y; 0 by default.
        filter: nearest by default; random is linear or cubic.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
        center: [x, y] from the image's corner; its middle by default.
        when: the images for which it is false stay as they are.
    """
    return op(
        "random_affine",
        degrees=degrees,
        translate=translate,
        scale=scale,
        shear=shear,
        shear_y=shear_y,
        filter=filter,
        fill=fill,
        center=center,
        when=when,
    )


def random_crop(
    w: Number,
    h: Number | None = None,
    border: Literal["reflect101", "replicate", "reflect", "wrap", "constant"] | None = None,
    fill: Numbers | str | None = None,
) -> Pipeline:
    """Keeps a box at a random place in each image.

    Args:
        w: the box's width.
        h: the box's height; w by default.
        border: with one, a smaller image lies at a random place in the box.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
    """
    return op("random_crop", w=w, h=h, border=border, fill=fill)


def random_erase(
    p: Number | None = None,
    scale: Numbers | None = None,
    ratio: Numbers | None = None,
    fill: Numbers | str | None = None,
    noise: Literal["none", "box", "pixel"] | None = None,
    count: Number | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Overwrites the colours in a random box of some images, as torchvision's and timm's RandomErasing do.

    Args:
        p: the chance of it; 0.5 by default.
        scale: the range of the boxes' share of the area; [0.02, 0.33] by default.
        ratio: the range of a box's height over its width; [0.3, 3.3] by default.
        fill: one value, or one a colour; 0 by default.
        noise: in place of the fill, normal numbers: one for each colour of a box, or of a pixel; none by
            default.
        count: the most boxes, up to 8; 1 by default.
        when: the images for which it is false stay as they are.
    """
    return op("random_erase", p=p, scale=scale, ratio=ratio, fill=fill, noise=noise, count=count, when=when)


def random_flip(
    p: Number | None = None,
    direction: Literal["horizontal", "vertical", "both"] | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Mirrors some of the images.

    Args:
        p: the chance of it; 0.5 by default.
        direction: horizontal swaps left and right; horizontal by default.
        when: the images for which it is false stay as they are.
    """
    return op("random_flip", p=p, direction=direction, when=when)


def random_resized_crop(
    w: Number,
    h: Number | None = None,
    scale: Numbers | None = None,
    ratio: Numbers | None = None,
    filter: Literal["nearest", "linear", "cubic", "random"] | None = None,
) -> Pipeline:
    """Resizes a random box of each image to one size.

    On u8 it equals torchvision's RandomResizedCrop on a Pillow image.

    Args:
        w: the output's width.
        h: the output's height; w by default.
        scale: the range of the box's share of the area; [0.08, 1] by default.
        ratio: the range of its width over its height; [3/4, 4/3] by default.
        filter: linear by default, or for labels nearest; random is linear or cubic.
    """
    return op("random_resized_crop", w=w, h=h, scale=scale, ratio=ratio, filter=filter)


def remap(
    x: str,
    y: str | None = None,
    filter: Literal["nearest", "linear", "cubic"] | None = None,
    a: Number | None = None,
    border: Literal["reflect101", "replicate", "reflect", "wrap", "constant"] | None = None,
    fill: Numbers | str | None = None,
    antialias: Flag | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Reads each pixel from the place that another image gives.

    The output has that image's size. Whole coordinates are pixel centres, and NaN lies outside.

    Args:
        x: the source's x, or x and y as two channels.
        y: the source's y.
        filter: linear by default, or for labels nearest.
        a: the cubic's constant, from -1 to 0; -0.5 by default.
        border: what lies beyond the edge; constant by default.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
        antialias: widens the filter where the image shrinks, so that fine lines make no false patterns;
            false by default.
        when: the images for which it is false stay as they are.
    """
    return op("remap", x=x, y=y, filter=filter, a=a, border=border, fill=fill, antialias=antialias, when=when)


def resize(
    w: Number | None = None,
    h: Number | None = None,
    filter: Literal["nearest", "linear", "cubic", "lanczos", "area"] | None = None,
    antialias: Flag | None = None,
    a: Number | None = None,
    like: Literal["pillow", "opencv", "torch"] | None = None,
    enlarge: Flag | None = None,
    width: Number | None = None,
    height: Number | None = None,
    shorter: Number | None = None,
    scale: Numbers | None = None,
    fit: Literal["stretch", "inside", "cover", "outside"] | None = None,
    round: Literal["nearest", "down", "transformers", "timm"] | None = None,
    box: Numbers | None = None,
    max_size: Number | None = None,
    multiple_of: Number | None = None,
    min_pixels: Number | None = None,
    max_pixels: Number | None = None,
    patches: Number | None = None,
) -> Pipeline:
    """Scales the image to a new size.

    The centre of output pixel i lies at (i + 0.5) * in / out, where source pixel k reaches from k to k +
    1, and nearest takes the pixel there. With antialias the weights inside the image are scaled to a sum
    of 1; without, the edge repeats. lanczos has three lobes, and area weighs each pixel by how much of it
    is covered. Colour is weighed by alpha, except under like=opencv and like=torch.

    Args:
        w: the output's width.
        h: the output's height.
        filter: cubic by default, or for labels nearest; bilinear and bicubic are other names for linear
            and cubic.
        antialias: widens linear, cubic and lanczos by the shrink factor; true by default.
        a: the cubic's constant, from -1 to 0; -0.5 by default.
        like: gives that library's result, and takes its defaults.
        enlarge: false lets no side grow; true by default.
        width: alone, the height keeps the shape.
        height: alone, the width keeps the shape.
        shorter: the shorter side; the longer keeps the shape.
        scale: a factor: one number or [x, y].
        fit: inside keeps the shape within w by h; outside keeps it around them, and cover then crops to
            the middle; stretch by default.
        round: how a computed side becomes whole; by default to nearest, with halves to even, but down
            under like=torch; the last two follow that library to the pixel.
        box: [x, y, width, height] of a part to crop first.
        max_size: the most that the longer side may be; alone, what it becomes.
        multiple_of: each side goes to the nearest multiple of this.
        min_pixels: a result with fewer grows, in the same shape.
        max_pixels: a result with more shrinks, in the same shape.
        patches: the size is the largest that has at most so many squares of multiple_of.
    """
    return op(
        "resize",
        w=w,
        h=h,
        filter=filter,
        antialias=antialias,
        a=a,
        like=like,
        enlarge=enlarge,
        width=width,
        height=height,
        shorter=shorter,
        scale=scale,
        fit=fit,
        round=round,
        box=box,
        max_size=max_size,
        multiple_of=multiple_of,
        min_pixels=min_pixels,
        max_pixels=max_pixels,
        patches=patches,
    )


def rgb(
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Makes R, G and B of any image.

    Grey is spread over the three, alpha is dropped, and YUV is stored as RGB.

    Args:
        when: the images for which it is false stay as they are.
    """
    return op("rgb", when=when)


def rotate(
    degrees: Number,
    expand: Flag | None = None,
    filter: Literal["nearest", "linear", "cubic"] | None = None,
    a: Number | None = None,
    border: Literal["reflect101", "replicate", "reflect", "wrap", "constant"] | None = None,
    fill: Numbers | str | None = None,
    antialias: Flag | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Turns the image anticlockwise about its centre.

    A multiple of 90 degrees copies samples exactly, unless it lands between pixels: a quarter turn without
    expand, with one side odd and one even.

    Args:
        degrees: the angle.
        expand: true makes the output just large enough for the whole image; false by default.
        filter: linear by default, or for labels nearest.
        a: the cubic's constant, from -1 to 0; -0.5 by default.
        border: what lies beyond the edge; constant by default.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
        antialias: widens the filter where the image shrinks, so that fine lines make no false patterns;
            false by default.
        when: the images for which it is false stay as they are.
    """
    return op(
        "rotate",
        degrees=degrees,
        expand=expand,
        filter=filter,
        a=a,
        border=border,
        fill=fill,
        antialias=antialias,
        when=when,
    )


def saturation(
    factor: Number,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Turns each colour v into Y + factor * (v - Y), where Y is 0.299 R + 0.587 G + 0.114 B.

    Args:
        factor: 0 gives grey, and 1 changes nothing.
        when: the images for which it is false stay as they are.
    """
    return op("saturation", factor=factor, when=when)


def separable(
    taps: Numbers | None = None,
    x: Numbers | None = None,
    y: Numbers | None = None,
    step: Numbers | None = None,
    border: Literal["reflect101", "replicate", "reflect", "wrap", "constant"] | None = None,
    fill: Numbers | str | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Correlates columns and rows with a list of taps.

    With n taps, output i is the sum of taps[k] * in[i * step + k - n / 2], and a side of s pixels becomes
    ceil(s / step). Taps with a gain within 5% of 1 average, so they weigh colour by alpha; others pass
    alpha through.

    Args:
        taps: for both axes.
        x: along rows, in place of taps.
        y: down columns, in place of taps.
        step: keeps every step-th sample: one number or [x, y]; 1 by default.
        border: what lies beyond the edge; reflect101 by default.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
        when: the images for which it is false stay as they are.
    """
    return op("separable", taps=taps, x=x, y=y, step=step, border=border, fill=fill, when=when)


def shader(
    file: str | os.PathLike[str],
    w: Number,
    h: Number,
    time: Number | None = None,
    frame: Number | None = None,
    mouse: Numbers | None = None,
) -> Pipeline:
    """Runs a single-pass Shadertoy shader, and gives f32 RGB.

    Unless told otherwise, it follows the params time, frame and mouse, and declares those that the
    pipeline lacks. The file is read once, when the pipeline is made.

    Args:
        file: the path, in quotes.
        w: the width.
        h: the height.
        time: iTime, in seconds; time by default.
        frame: iFrame; frame by default.
        mouse: iMouse; mouse by default.
    """
    return op("shader", file=file, w=w, h=h, time=time, frame=frame, mouse=mouse)


def sharpen(
    amount: Number | None = None,
    border: Literal["reflect101", "replicate", "reflect", "wrap", "constant"] | None = None,
    fill: Numbers | str | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Sharpens edges.

    Each colour v becomes v + amount * (4 v - the four neighbours beside, above and below it). Alpha passes
    through.

    Args:
        amount: 0 changes nothing; 1 by default.
        border: what lies beyond the edge; reflect101 by default.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
        when: the images for which it is false stay as they are.
    """
    return op("sharpen", amount=amount, border=border, fill=fill, when=when)


def sharpness(
    factor: Number,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Turns each colour v into s + factor * (v - s), and clamps.

    s is a smoothed copy: the sum of the eight neighbours and 5 v, over 13. The outermost pixels stay. On
    u8 it equals Pillow's.

    Args:
        factor: 0 smooths, and 1 changes nothing.
        when: the images for which it is false stay as they are.
    """
    return op("sharpness", factor=factor, when=when)


def sobel(
    gradient: Literal["x", "y", "magnitude"] | None = None,
    border: Literal["reflect101", "replicate", "reflect", "wrap", "constant"] | None = None,
    fill: Numbers | str | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Finds edges with Sobel's taps.

    x is [-1, 0, 1] along rows and [1, 2, 1] down columns, unscaled; y is the other way round; magnitude is
    sqrt(x^2 + y^2). An integer result clamps, so add to(f32) to keep the sign. Alpha passes through.

    Args:
        gradient: which to give; magnitude by default.
        border: what lies beyond the edge; reflect101 by default.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
        when: the images for which it is false stay as they are.
    """
    return op("sobel", gradient=gradient, border=border, fill=fill, when=when)


def solarize(
    threshold: Number | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Turns each colour v from the threshold up into 1 - v.

    On u8 it equals Pillow's.

    Args:
        threshold: the least value that changes; 0.5 by default.
        when: the images for which it is false stay as they are.
    """
    return op("solarize", threshold=threshold, when=when)


def srgb_to_linear(
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Decodes sRGB to linear light.

    Each colour v becomes v / 12.92 up to 0.04045, and ((v + 0.055) / 1.055)^2.4 above.

    Args:
        when: the images for which it is false stay as they are.
    """
    return op("srgb_to_linear", when=when)


def standardize(
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Subtracts each colour's own mean, and divides by its standard deviation.

    The result is f32, and 0 where a colour is flat.

    Args:
        when: the images for which it is false stay as they are.
    """
    return op("standardize", when=when)


def stddev() -> Pipeline:
    """Gives the standard deviation of each colour, as one pixel of f32.

    It divides by the number of samples, as NumPy's does.
    """
    return op("stddev")


def swizzle(
    channels: Numbers | str,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Makes a new pixel from a letter, or a number, for each channel.

    swizzle(bgr) swaps red and blue, swizzle(g) keeps green alone and swizzle(rgb1) adds an opaque alpha.
    On grey, r, g, b and y all mean the grey. swizzle(3, 2, 1) takes those channels, counted from 0, and
    makes any number. To change only the order in memory, use to.

    Args:
        channels: one to four of r, g, b, a, y, 0 and 1, or the channels' numbers.
        when: the images for which it is false stay as they are.
    """
    return op("swizzle", channels=channels, when=when)


def testcard(
    w: Number,
    h: Number,
) -> Pipeline:
    """Draws a test card in f32 RGB.

    A disc holds colour bars, grey steps, a grey ramp, a frequency sweep and hues; around it are a grid and
    four zone plates.

    Args:
        w: the width.
        h: the height.
    """
    return op("testcard", w=w, h=h)


def threshold(
    level: Numbers | str | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Turns each colour into 1 if it is above the level, and otherwise into 0.

    threshold(otsu) finds the level that parts each colour best: among the codes of an 8-bit image, as
    OpenCV does, and otherwise among 256 from the least sample to the greatest.

    Args:
        level: one value, or one a colour; 0.5 by default.
        when: the images for which it is false stay as they are.
    """
    return op("threshold", level=level, when=when)


def to(
    *words: str,
    type: Literal[
        "u8",
        "u16",
        "f16",
        "bf16",
        "f32",
        "i32",
        "i8",
        "i16",
        "u32",
        "i64",
        "f64",
        "bool",
    ]
    | None = None,
    layout: Literal["interleaved", "planar"] | None = None,
    order: str | None = None,
    scale: Flag | None = None,
    bits: Number | None = None,
    yuv: Literal[
        "nv12",
        "nv21",
        "p010",
        "yuv420p",
        "yuv422p",
        "yuv444p",
        "yuv420p10",
        "yuv422p10",
        "yuv444p10",
        "yuyv422",
        "uyvy422",
    ]
    | None = None,
    matrix: Literal["bt601", "bt709", "bt2020"] | None = None,
    range: Literal["limited", "full"] | None = None,
    siting: Literal["left", "center", "topleft"] | None = None,
    when: Flag | None = None,
) -> Pipeline:
    """Sets the type, layout and channel order of the result.

    A type rounds at this point of the chain: integers turn NaN to 0, clamp and round half to even. bool is
    true unless a sample is 0, and true is full scale. to(planar) gives RGB order unless told. An order may
    add an opaque alpha, drop alpha, or spread grey over R, G and B. to(nv12) and the like name a YUV
    format, which rounds and subsamples only when it is stored.

    Args:
        type: the sample type.
        layout: how samples lie in memory.
        order: the channels in memory, such as bgr, argb or bgrx.
        scale: false keeps a sample's number, not its fraction of full scale, as labels and integers other
            than u8 and u16 always do; true by default.
        bits: how many bits of a u16 are used.
        yuv: a YUV format, in place of all the above.
        matrix: the YUV matrix.
        range: the range of YUV codes.
        siting: where chroma samples lie.
        when: the images for which it is false stay as they are.
    """
    return op(
        "to",
        *words,
        type=type,
        layout=layout,
        order=order,
        scale=scale,
        bits=bits,
        yuv=yuv,
        matrix=matrix,
        range=range,
        siting=siting,
        when=when,
    )


def tonemap(
    from_: Numbers | str | None = None,
    to: Numbers | str | None = None,
    peak: Number | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Takes HDR to SDR, by the curve of ITU-R BT.2390.

    The peak becomes white, shadows and middle tones keep their light, and the brightest of R, G and B sets
    the gain for all three. The params source_space and source_peak say pq and 1,000 nits, unless the
    command line sets them from a file. SDR is only converted.

    Args:
        from_: as for colorspace; source_space by default.
        to: likewise; srgb by default.
        peak: the source's brightest, in nits; source_peak by default.
        when: the images for which it is false stay as they are.
    """
    return op("tonemap", from_=from_, to=to, peak=peak, when=when)


def transpose(
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Swaps rows and columns.

    Args:
        when: the images for which it is false stay as they are.
    """
    return op("transpose", when=when)


def trivial_augment(
    filter: Literal["nearest", "linear", "cubic", "random"] | None = None,
    fill: Numbers | str | None = None,
    bins: Number | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Makes one random change to each image, of a random magnitude.

    On u8 it is within one code of torchvision's TrivialAugmentWide on a Pillow image.

    Args:
        filter: of the warps; nearest by default; random is linear or cubic.
        fill: for what a warp uncovers: one value, one a colour or one a channel; all 0 by default.
        bins: the number of magnitudes; 31 by default.
        when: the images for which it is false stay as they are.
    """
    return op("trivial_augment", filter=filter, fill=fill, bins=bins, when=when)


def unpremultiply(
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Divides colour by alpha, however the image is marked, and marks it as straight.

    Where alpha is 0, colour becomes 0. An image without alpha stays as it is.

    Args:
        when: the images for which it is false stay as they are.
    """
    return op("unpremultiply", when=when)


def unsharp(
    sigma: Numbers | None = None,
    amount: Number | None = None,
    threshold: Number | None = None,
    radius: Numbers | None = None,
    border: Literal["reflect101", "replicate", "reflect", "wrap", "constant"] | None = None,
    fill: Numbers | str | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Sharpens with an unsharp mask.

    Each colour v becomes v + amount * (v - blurred), where the blur is gaussian's. Alpha passes through.

    Args:
        sigma: in pixels: one number or [x, y]; 0 leaves an axis as it is; 1 by default.
        amount: 0 changes nothing; 1 by default.
        threshold: a smaller difference, such as noise, is left alone; 0 by default.
        radius: one number or [x, y]; ceil(3 sigma) by default.
        border: what lies beyond the edge; reflect101 by default.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
        when: the images for which it is false stay as they are.
    """
    return op(
        "unsharp",
        sigma=sigma,
        amount=amount,
        threshold=threshold,
        radius=radius,
        border=border,
        fill=fill,
        when=when,
    )


def warp_affine(
    m: Numbers,
    w: Number | None = None,
    h: Number | None = None,
    inverse: Flag | None = None,
    filter: Literal["nearest", "linear", "cubic"] | None = None,
    a: Number | None = None,
    border: Literal["reflect101", "replicate", "reflect", "wrap", "constant"] | None = None,
    fill: Numbers | str | None = None,
    antialias: Flag | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Moves each point by a 2x3 matrix.

    The source's (x, y) goes to (m0 x + m1 y + m2, m3 x + m4 y + m5), where whole coordinates are pixel
    centres.

    Args:
        m: a list of 6 numbers, by rows.
        w: the output's width; the input's by default.
        h: the output's height; the input's by default.
        inverse: true if m maps the output to the source; false by default.
        filter: linear by default, or for labels nearest.
        a: the cubic's constant, from -1 to 0; -0.5 by default.
        border: what lies beyond the edge; constant by default.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
        antialias: widens the filter where the image shrinks, so that fine lines make no false patterns;
            false by default.
        when: the images for which it is false stay as they are.
    """
    return op(
        "warp_affine",
        m=m,
        w=w,
        h=h,
        inverse=inverse,
        filter=filter,
        a=a,
        border=border,
        fill=fill,
        antialias=antialias,
        when=when,
    )


def warp_perspective(
    m: Numbers,
    w: Number | None = None,
    h: Number | None = None,
    inverse: Flag | None = None,
    filter: Literal["nearest", "linear", "cubic"] | None = None,
    a: Number | None = None,
    border: Literal["reflect101", "replicate", "reflect", "wrap", "constant"] | None = None,
    fill: Numbers | str | None = None,
    antialias: Flag | None = None,
    *,
    when: Flag | None = None,
) -> Pipeline:
    """Moves each point by a 3x3 matrix.

    It is warp_affine, with both coordinates then divided by m6 x + m7 y + m8.

    Args:
        m: a list of 9 numbers, by rows.
        w: the output's width; the input's by default.
        h: the output's height; the input's by default.
        inverse: true if m maps the output to the source; false by default.
        filter: linear by default, or for labels nearest.
        a: the cubic's constant, from -1 to 0; -0.5 by default.
        border: what lies beyond the edge; constant by default.
        fill: the constant border: one value, one a colour or one a channel; all 0 by default.
        antialias: widens the filter where the image shrinks, so that fine lines make no false patterns;
            false by default.
        when: the images for which it is false stay as they are.
    """
    return op(
        "warp_perspective",
        m=m,
        w=w,
        h=h,
        inverse=inverse,
        filter=filter,
        a=a,
        border=border,
        fill=fill,
        antialias=antialias,
        when=when,
    )


grey = gray
