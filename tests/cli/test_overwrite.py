"""--overwrite keeps all that a file held, or refuses it; --strip asks for the bare picture."""

import io
import struct
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
import tifffile
from containers import (
    VIDEO,
    by_pillow,
    chunks_of,
    iptc,
    raw_profile,
    resource,
    with_chunks,
    with_pictures,
    with_segment,
    xmp,
)
from pictures import SRGB, convert
from PIL import Image, IptcImagePlugin
from PIL.ExifTags import IFD, Base
from program import PROGRAM, assert_same, call, load, noise, pixfuse, refused, save

PIXELS = noise(16, 24, 3)
JPEG, PNG = by_pillow(PIXELS), by_pillow(PIXELS, "PNG")
SECRET = with_segment(by_pillow(noise(8, 8)), 0xFE, b"secret")
CAPTION = iptc(120, b"A caption")
GAIN_MAP = 'xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/" hdrgm:Version="1.0"'


def photo_exif(**fields):
    exif = Image.Exif()
    exif.update({Base.Artist: "Ada Lovelace"} | {Base[name]: value for name, value in fields.items()})
    exif[IFD.GPSInfo] = {1: "N", 2: (51.0, 30.0, 0.5)}
    return exif


def by_tifffile(*pages, **options):
    """Each page is an array and its options."""
    file = io.BytesIO()
    with tifffile.TiffWriter(file, **options) as writer:
        for pixels, its_options in pages:
            writer.write(pixels, **its_options)
    return file.getvalue()


def tiff(pixels=PIXELS, **options):
    return by_tifffile((pixels, options))


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def with_webp_chunk(name, body):
    data = by_pillow(PIXELS, "WEBP", exif=photo_exif()) + name + struct.pack("<I", len(body)) + body
    return b"RIFF" + struct.pack("<I", len(data) - 8) + data[8:]


def ten_bit_bmp():
    info = struct.pack("<IiiHHI20x3I", 40, 1, 1, 1, 32, 3, 0x3FF << 20, 0x3FF << 10, 0x3FF)
    return b"BM" + struct.pack("<III", 70, 0, 66) + info + b"\1\2\3\4"


def in_place(name, data, *options, pipeline="flip"):
    """The new file, which has to come without a word."""
    Path(name).write_bytes(data)
    pixfuse("run", pipeline, name, "-o", name, "--overwrite", *options)
    return Path(name).read_bytes()


LOSSES = {
    "the mark on its alpha": (
        "a.tif",
        tiff(noise(4, 5, 6), photometric="rgb", planarconfig="contig", extrasamples=[0, 2, 0]),
    ),
    "the TIFF tag 65000": (
        "a.tif",
        by_tifffile((PIXELS, {"extratags": [(65000, "s", 0, "x", True)]}), bigtiff=True),
    ),
    "tifffile's metadata": ("a.tif", tiff(metadata={"stain": "DAPI"})),
    "a second TIFF tag 315": ("a.tif", tiff(extratags=[(315, "s", 0, name, True) for name in "AB"])),
    "OME metadata": ("a.tif", by_tifffile((PIXELS, {}), ome=True)),
    "2 further pictures": ("a.tif", by_tifffile((noise(3, 5, 6), {"truncate": True}), imagej=True)),
    "ImageJ's calibration": ("a.tif", by_tifffile((PIXELS, {"metadata": {"unit": "um"}}), imagej=True)),
    "a further picture in a SubIFD": ("a.tif", by_tifffile((PIXELS, {"subifds": 1}), (255 - PIXELS, {}))),
    "a transparency mask": (
        "a.tif",
        by_tifffile((PIXELS, {}), (PIXELS[::2, :, 0] > 9, {"subfiletype": 4, "photometric": 4})),
    ),
    "7 bytes after its end": ("a.tif", tiff() + b"trailer"),
    "CMYK inks": ("a.jpg", by_pillow(Image.new("CMYK", (8, 8)))),
    "an APP11 segment": ("a.jpg", with_segment(JPEG, 0xEB, b"JP content credentials")),
    "extended XMP data": ("a.jpg", with_segment(JPEG, 0xE1, b"http://ns.adobe.com/xmp/extension/\0...")),
    "damaged EXIF data": ("a.jpg", by_pillow(PIXELS, exif=b"Exif\0\0nonsense")),
    "its XMP data (their XML is damaged)": ("a.jpg", by_pillow(PIXELS, xmp=xmp()[:-9])),
    "its IPTC data (they are damaged)": ("a.tif", tiff(extratags=[(33723, 7, None, b"no record", True)])),
    "damaged Photoshop resources": ("a.jpg", with_segment(JPEG, 0xED, b"Photoshop 3.0\08BIM\4")),
    "a further picture": ("a.jpg", with_pictures(JPEG, 2, JPEG)),
    "a gain map": ("a.jpg", with_pictures(JPEG, 0, by_pillow(noise(4, 6), xmp=xmp(GAIN_MAP)))),
    "an attached picture": ("a.jpg", with_pictures(JPEG, 0, by_pillow(noise(4, 6)))),
    "3 bytes between its pictures": ("a.jpg", with_pictures(JPEG, 1, SECRET, gap=b"SEF")),
    "a video of 140 bytes": ("a.jpg", by_pillow(PIXELS, exif=photo_exif(Make="A phone")) + VIDEO),
    "140 bytes after its end": ("a.jpg", JPEG + VIDEO),
    "the PNG chunk caBX": ("a.png", with_chunks(PNG, caBX=b"content credentials")),
    "the aspect ratio of its pixels": ("a.png", with_chunks(PNG, pHYs=struct.pack(">IIB", 4, 3, 0))),
    "the damaged text 'Raw profile type exif'": (
        "a.png",
        with_chunks(PNG, zTXt=raw_profile("exif", b"x")[:-2]),
    ),
    "a damaged colour profile": ("a.png", with_chunks(PNG, iCCP=b"name\0\0junk")),
    "3 further pictures": ("a.png", 4 * PNG),
    "the WebP chunk PSAI": ("a.webp", with_webp_chunk(b"PSAI", b"data")),
    "the depth of its u16 samples": ("a.bmp", ten_bit_bmp()),
    "4 bytes after its end": ("a.bmp", by_pillow(PIXELS, "BMP") + b"more"),
    "its scale of 2.5": ("a.pfm", b"Pf 1 1 -2.5\n" + struct.pack("<f", 1)),
    "its TUPLTYPE DEPTH": (
        "a.pam",
        b"P7\nWIDTH 1\nHEIGHT 1\nDEPTH 1\nMAXVAL 255\nTUPLTYPE DEPTH\nENDHDR\n\7",
    ),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_file_that_would_lose_something_is_replaced_only_under_strip(loss):
    name, data = LOSSES[loss]
    Path(name).write_bytes(data)
    message = refused(1, "run", "flip", name, "-o", name, "--overwrite").splitlines()[-1]
    assert message.startswith(
        f"pixfuse: {name}: replacing it would lose {loss}; name another output, or give --strip"
    )
    assert Path(name).read_bytes() == data
    convert(name, f"other{Path(name).suffix}", "--strip", pipeline="flip")
    convert(name, name, "--overwrite", "--strip", pipeline="flip")
    assert Path(name).read_bytes() == Path(f"other{Path(name).suffix}").read_bytes()


@pytest.mark.parametrize("loss", ["2 further pictures", "a further picture", "3 further pictures"])
def test_further_pictures_get_a_note_on_any_read(loss):
    assert "only the first of its" in convert(LOSSES[loss][1], "out.png")


@pytest.mark.parametrize("kind", ["TIFF", "PNG", "WEBP"])
def test_pages_and_frames_stay_refused_under_strip(kind):
    Path("a").write_bytes(
        by_pillow(PIXELS, kind, save_all=True, append_images=[Image.fromarray(255 - PIXELS)])
    )
    assert "it has 2 pages" in refused(1, "run", "", "a", "-o", "./", "--overwrite", "--strip")


def test_depth_may_go_only_where_the_pipeline_asks():
    save("a.png", noise(4, 5, dtype="u2"))
    assert "the depth of its u16 samples" in refused(
        1, "run", "to(f32)", "a.png", "-o", "a.png", "--overwrite"
    )
    pixfuse("run", "to(u8)", "a.png", "-o", "a.png", "--overwrite")
    assert load("a.png").dtype == "u1"


def test_one_refusal_leaves_the_rest_of_a_folder_done():
    Path("a.png").write_bytes(PNG)
    Path("b.png").write_bytes(PNG + b"more")
    result = call("run", "invert", ".", "-o", "./", "--overwrite")
    assert (result.returncode, result.stderr.endswith(b"1 of 2 inputs failed\n")) == (1, True)
    assert_same(load("a.png"), 255 - PIXELS)
    assert Path("b.png").read_bytes() == PNG + b"more"


def test_standard_input_and_further_inputs_are_judged_too():
    Path("a.png").write_bytes(PNG + b"more")
    with Path("a.png").open("rb") as file:
        result = subprocess.run(
            [PROGRAM, "run", "", "-", "-o", "a.png", "--overwrite"], stdin=file, capture_output=True
        )
    assert b"would lose 4 bytes after its end" in result.stderr
    save("b.png", PIXELS)
    command = ["run", "input old; in | mix(old)", "b.png", "--in", "old=a.png", "-o", "a.png", "--overwrite"]
    assert "a.png: replacing it would lose 4 bytes" in refused(1, *command)
    Path("a.png").write_bytes(with_chunks(PNG, tEXt=b"Title\0Old"))
    pixfuse(*command)
    assert chunks_of(Path("a.png").read_bytes())["tEXt"] == b"Title\0Old"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.tif", tiff()),
        ("a.tif", by_tifffile((PIXELS, {"tile": (16, 16)}), bigtiff=True, byteorder=">")),
        ("a.tif", by_tifffile((PIXELS, {}), imagej=True)),
        ("a.tif", by_tifffile((PIXELS, {"subifds": 1}), (PIXELS[::2, ::2], {"subfiletype": 1}))),
        (
            "a.png",
            with_chunks(PNG, iDOT=bytes(28), sBIT=b"\7\7\7", pHYs=struct.pack(">IIB", 0, 1, 0)) + bytes(99),
        ),
        ("a.tif", tiff(extratags=[(33723, 7, None, CAPTION[:8], True)])),
        ("a.bmp", by_pillow(PIXELS, "BMP") + bytes(2)),
        ("a.ppm", by_pillow(PIXELS, "PPM") + b"\n"),
        *((f"a.{kind}", by_pillow(PIXELS, kind)) for kind in ("tiff", "png", "bmp")),
        *(
            (f"a.{kind}", cv2.imencode(f".{kind}", PIXELS[..., ::-1])[1].tobytes())
            for kind in ("tiff", "png", "bmp", "webp")
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_ordinary_files_go_through(name, data):
    in_place(name, data)
    assert_same(load(name), PIXELS[:, ::-1])


def described(kind, **options):
    """A file with every kind of metadata that it can hold."""
    options = {"exif": photo_exif(), "icc_profile": SRGB, "dpi": (254, 254)} | options
    if kind == "JPEG":
        resources = resource(0x0404, CAPTION) + resource(0x07D0, b"a path")
        data = by_pillow(PIXELS, kind, xmp=xmp(), comment=b"A comment", **options)
        return with_segment(data, 0xED, b"Photoshop 3.0\0" + resources)
    if kind == "PNG":
        chunks = {"iTXt": b"XML:com.adobe.xmp\0\0\0\0\0" + xmp(), "zTXt": raw_profile("iptc", CAPTION)}
        return with_chunks(by_pillow(PIXELS, kind, **options), tEXt=b"Comment\0A comment", **chunks)
    if kind == "TIFF":
        options["exif"].update({700: xmp(), 33723: CAPTION, 34377: resource(0x07D0, b"a path")})
        return by_pillow(PIXELS, kind, **options | {"exif": options["exif"].tobytes()})
    return by_pillow(PIXELS, kind, xmp=xmp(), lossless=True, **options)


def caption_of(image):
    if image.format == "PNG":
        return CAPTION in bytes.fromhex(image.info.get("Raw profile type iptc", "\n\n\n").split("\n", 3)[3])
    return (IptcImagePlugin.getiptcinfo(image) or {}).get((2, 120)) == b"A caption"


def what_is_kept(name):
    with Image.open(name) as image:
        exif, data = image.getexif(), Path(name).read_bytes()
        found = {
            "exif": exif.get(Base.Artist) == "Ada Lovelace" and exif.get_ifd(IFD.GPSInfo)[2] == (51, 30, 0.5),
            "xmp": image.info.get("xmp") == xmp(),
            "iptc": caption_of(image),
            "comment": b"A comment" in data,
            "path": resource(0x07D0, b"a path") in data,
            "profile": image.info.get("icc_profile") == SRGB,
            "dpi": image.info.get("dpi") == (254, 254),
        }
    return {name for name, is_there in found.items() if is_there}


@pytest.mark.parametrize(
    ("kind", "more"),
    [("JPEG", {"comment", "path"}), ("PNG", {"comment"}), ("TIFF", {"path"}), ("WEBP", set())],
)
def test_metadata_stay_in_place_and_elsewhere_on_request(kind, more):
    name, other = f"a.{kind}", f"b.{kind}"
    usual = {"profile"} if kind == "WEBP" else {"profile", "dpi"}
    on_request = usual | {"exif", "xmp"} | (set() if kind == "WEBP" else {"iptc"})
    in_place(name, in_place(name, described(kind)))
    assert what_is_kept(name) == on_request | more
    for options, expected in [((), usual), (("--keep-metadata",), on_request), (("--strip",), set())]:
        pixfuse("run", "", name, "-o", other, *options)
        assert what_is_kept(other) == expected
    assert b"Ada" not in in_place(name, described(kind), "--strip")
    assert what_is_kept(name) == set()


def test_metadata_go_from_each_kind_to_the_next():
    Path("a.jpg").write_bytes(described("JPEG"))
    for source, output in [("a.jpg", "b.png"), ("b.png", "c.tif"), ("c.tif", "d.jpg")]:
        pixfuse("run", "", source, "-o", output, "--keep-metadata")
    assert what_is_kept("d.jpg") == {"exif", "xmp", "iptc", "profile", "dpi"}
    assert "the IPTC data are dropped: WebP holds none" in convert("d.jpg", "e.webp", "--keep-metadata")
    assert "excludes" in refused(2, "run", "", "a.jpg", "-o", "b.jpg", "--keep-metadata", "--strip")


def test_a_webp_keeps_the_xmp_that_imagemagick_misnames():
    with Image.open(io.BytesIO(in_place("a.webp", with_webp_chunk(b"XMP\0", b"<a/>")))) as image:
        assert image.info["xmp"] == b"<a/>"


def test_a_lossless_webp_stays_lossless_unless_told_otherwise():
    in_place("a.webp", described("WEBP"))
    assert_same(load("a.webp"), PIXELS[:, ::-1])
    assert "it stays lossless" in convert(
        "a.webp", "a.webp", "--overwrite", "--quality", "50", pipeline="flip"
    )
    assert_same(load("a.webp"), PIXELS)
    assert b"VP8 " in in_place("a.webp", described("WEBP"), "--compression", "lossy")
    assert b"VP8 " in in_place("a.webp", by_pillow(PIXELS, "WEBP"))


@pytest.mark.parametrize("name", ["a.jpg", "a.y4m", "a.npy"])
def test_a_file_stays_of_its_kind_whatever_its_name(name):
    pixels = noise(4, 5, 4)
    assert in_place(name, by_pillow(pixels, "PNG")).startswith(b"\x89PNG")
    assert_same(load(name), pixels[:, ::-1])
    video = b"YUV4MPEG2 W2 H1 F1:1 Cmono\nFRAME\n"
    assert in_place(name, video + b"ab") == video + b"ba"


def test_a_pnm_keeps_its_comments_and_its_form():
    assert in_place("a.pbm", b"P2 # one\n2 1 255 7 9 #two\n") == b"P5\n# one\n#two\n2 1\n255\n\x09\x07"
    Path("a.pbm").write_bytes(b"P1 2 1 10")
    convert("a.pbm", "a.pbm", "--overwrite", pipeline="flip")
    assert Path("a.pbm").read_bytes() == b"P4\n2 1\n\x40"


def test_a_png_keeps_its_texts_its_time_and_its_background():
    palette = Image.new("P", (2, 2))
    palette.putpalette([0, 0, 0, 10, 20, 30])
    chunks = {"iTXt": "Title\0\0\0fr\0Titre\0Été".encode(), "tIME": struct.pack(">H5B", 2020, 1, 2, 3, 4, 5)}
    data = with_chunks(by_pillow(palette, "PNG"), bKGD=b"\1", **chunks)
    assert chunks_of(in_place("a.png", data)).items() >= (chunks | {"bKGD": b"\1"}).items()
    assert chunks_of(in_place("a.png", data, pipeline="to(rgb)"))["bKGD"] == struct.pack(">3H", 10, 20, 30)
    deep_grey = chunks_of(in_place("a.png", data, pipeline="gray | to(u16)"))["bKGD"]
    assert deep_grey == struct.pack(">H", round(257 * (0.299 * 10 + 0.587 * 20 + 0.114 * 30)))


@pytest.mark.parametrize("options", [{}, {"bigtiff": True, "byteorder": ">"}])
def test_a_tiff_keeps_its_descriptive_tags(options):
    tags = [
        (269, "s", 0, "A document"),
        (285, "s", 0, "A page"),
        (286, "2I", 1, (3, 2)),
        (297, "H", 2, (2, 10)),
        (316, "s", 0, "A computer"),
        (318, "2I", 2, (1, 4, 1, 2)),
        (18246, "H", 1, 5),
        (40091, "B", 6, "Hi\0".encode("utf-16-le")),
    ]
    data = by_tifffile(
        (PIXELS, {"description": "A view", "extratags": [(*tag, True) for tag in tags]}), **options
    )
    with Image.open(io.BytesIO(in_place("a.tif", data))) as image:
        kept = [image.tag_v2[tag] for tag in (270, *(tag[0] for tag in tags))]
    assert kept[:-1] == ["A view", "A document", "A page", 1.5, (2, 10), "A computer", (0.25, 0.5), 5]
    assert kept[-1] == tags[-1][-1]


def exif_with_thumbnail():
    first = struct.pack("<HHHI4sI", 1, Base.Artist, 2, 4, b"Ada\0", 26)
    second = struct.pack("<HHHIIHHIII", 2, 0x201, 4, 1, 56, 0x202, 4, 1, len(SECRET), 0)
    return b"Exif\0\0II*\0\x08\0\0\0" + first + second + SECRET


def exif_with_maker_note(note):
    exif = photo_exif(Make="A maker")
    exif[IFD.Exif] = {Base.MakerNote: note}
    return exif


PREVIEWS = {
    "EXIF": ("a.jpg", by_pillow(PIXELS, exif=exif_with_thumbnail())),
    "GIMP": ("a.png", with_chunks(PNG, zTXt=raw_profile("exif", exif_with_thumbnail()))),
    "JFXX": ("a.jpg", with_segment(JPEG, 0xE0, b"JFXX\0\x10" + SECRET)),
    "XMP": ("a.jpg", by_pillow(PIXELS, xmp=xmp(elements="<xap:Thumbnails><a>secret</a></xap:Thumbnails>"))),
    "Photoshop": (
        "a.jpg",
        with_segment(JPEG, 0xED, b"Photoshop 3.0\0" + resource(0x40C, SECRET) + resource(0x409, SECRET)),
    ),
    "IPTC": ("a.tif", tiff(extratags=[(33723, 7, None, CAPTION + iptc(202, SECRET), True)])),
    "MPF": ("a.jpg", with_pictures(JPEG, 1, SECRET, gap=bytes(9))),
    "TIFF": ("a.tif", by_tifffile((PIXELS, {}), (np.frombuffer(b"secret", "u1")[None], {"subfiletype": 1}))),
    "maker's note": ("a.jpg", by_pillow(PIXELS, exif=exif_with_maker_note(b"before" + SECRET + b"after"))),
}


@pytest.mark.parametrize("kind", PREVIEWS)
def test_previews_are_erased(kind):
    name, data = PREVIEWS[kind]
    assert convert(data, f"kept{Path(name).suffix}", "--keep-metadata") == ""
    for result in (in_place(name, data), Path(f"kept{Path(name).suffix}").read_bytes()):
        assert b"secret" not in result
        assert b"zTXt" not in result


def test_what_lies_beside_a_preview_stays():
    assert Image.open(io.BytesIO(in_place(*PREVIEWS["GIMP"]))).getexif()[Base.Artist] == "Ada"
    assert b"before" + bytes(len(SECRET)) + b"after" in in_place(*PREVIEWS["maker's note"])
    assert CAPTION in in_place(*PREVIEWS["IPTC"])
    numbers = struct.pack(">6h", 1, -40, -37, 4, 5, 6)  # They start as a JPEG does.
    assert numbers in in_place("a.jpg", by_pillow(PIXELS, exif=exif_with_maker_note(numbers)))


def test_xmp_hold_for_the_new_picture():
    motion = 'xmlns:cam="http://ns.google.com/photos/1.0/camera/" cam:MotionPhoto="1" cam:BurstID="7"'
    attributes = f'tiff:Orientation="6" tiff:XResolution="72/1" exif:PixelXDimension="24" {GAIN_MAP} {motion}'
    packet = xmp(attributes, "<tiff:ImageLength>16</tiff:ImageLength>")
    data = by_pillow(PIXELS, exif=photo_exif(Orientation=6), xmp=packet)
    with Image.open(io.BytesIO(in_place("a.jpg", data, pipeline="resize(5, 7)"))) as image:
        assert b"hdr-gain-map" not in image.info["xmp"]
        description = ElementTree.fromstring(image.info["xmp"])[0][0]
    properties = description.attrib | {element.tag: element.text for element in description}
    assert {name.split("}")[1]: value for name, value in properties.items()} == {
        "Orientation": "1",
        "PixelXDimension": "5",
        "ImageLength": "7",
        "BurstID": "7",
        "title": "Été & more",
    }


@pytest.mark.parametrize("options", [(), ("--strip",)])
@pytest.mark.parametrize("output", ["b.jpg", "b.png", "b.tif", "b.webp"])
def test_a_picture_that_is_not_turned_keeps_its_orientation_and_no_more(output, options):
    for data in (by_pillow(PIXELS, exif=photo_exif(Orientation=6)), tiff(extratags=[(274, "H", 1, 6, True)])):
        assert convert(data, output, "--no-orient", *options) == ""
        with Image.open(output) as image:
            assert image.getexif()[Base.Orientation] == 6
        assert b"Ada" not in Path(output).read_bytes()


RAW_FILES = {
    "only a preview": by_tifffile((noise(8, 8, 3), {"subfiletype": 1, "subifds": 1}), (PIXELS, {})),
    "of 8x8, is only a preview": by_tifffile((noise(8, 8, 3), {"subifds": 1}), (PIXELS, {})),
    "a camera's raw file": tiff(extratags=[(50706, "B", 4, (1, 4, 0, 0), True)]),
    "raw samples": by_tifffile((PIXELS, {}), (noise(4, 4), {"photometric": "cfa"})),
}


@pytest.mark.parametrize("cause", RAW_FILES)
def test_a_preview_never_passes_for_the_picture(cause):
    Path("a.tif").write_bytes(RAW_FILES[cause])
    assert cause in refused(1, "run", "", "a.tif", "-o", "a.png")
    assert cause in refused(1, "run", "", "a.tif", "-o", "a.tif", "--overwrite", "--strip")
    assert Path("a.tif").read_bytes() == RAW_FILES[cause]


def test_of_nothing_but_previews_the_largest_is_read():
    assert (
        convert(by_tifffile((PIXELS[::2], {"subfiletype": 1}), (PIXELS, {"subfiletype": 1})), "a.png") == ""
    )
    assert_same(load("a.png"), PIXELS)
