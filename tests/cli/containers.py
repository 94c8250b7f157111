"""Makes picture files with chosen segments, chunks and resources, and takes them apart again."""

import io
import struct
import zlib

from PIL import Image
from program import Array


def by_pillow(image: Array | Image.Image, kind: str = "JPEG", **options: object) -> bytes:
    file = io.BytesIO()
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(file, kind, **options)
    return file.getvalue()


def with_segment(jpeg: bytes, marker: int, body: bytes) -> bytes:
    return jpeg[:2] + struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body + jpeg[2:]


def with_pictures(first: bytes, kind: int, second: bytes, gap: bytes = b"") -> bytes:
    """A multi-picture file. `kind` is the second's type: 1 for a preview, 2 for a frame, or else 0."""
    head = b"MPF\0II*\0" + struct.pack("<IHHHIII", 8, 1, 0xB002, 7, 32, 26, 0)
    size = len(first) + 4 + len(head) + 32
    entries = struct.pack("<8I", 3 << 16, size, 0, 0, kind << 16, len(second), size + len(gap) - 10, 0)
    return with_segment(first, 0xE2, head + entries) + gap + second


def xmp(attributes: str = "", elements: str = "") -> bytes:
    spaces = {
        "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
        "dc": "http://purl.org/dc/elements/1.1/",
        "xap": "http://ns.adobe.com/xap/1.0/",
        "tiff": "http://ns.adobe.com/tiff/1.0/",
        "exif": "http://ns.adobe.com/exif/1.0/",
    }
    declared = " ".join(f'xmlns:{prefix}="{space}"' for prefix, space in spaces.items())
    description = (
        f"<rdf:Description {attributes}><dc:title>Été &amp; more</dc:title>{elements}</rdf:Description>"
    )
    rdf = f"<rdf:RDF {declared}>{description}</rdf:RDF>"
    return f'<x:xmpmeta xmlns:x="adobe:ns:meta/">{rdf}</x:xmpmeta>'.encode()


def iptc(number: int, value: bytes) -> bytes:
    return struct.pack(">BBBH", 0x1C, 2, number, len(value)) + value


def resource(number: int, body: bytes) -> bytes:
    return b"8BIM" + struct.pack(">HHI", number, 0, len(body)) + body + bytes(len(body) % 2)


def png_chunk(name: str, body: bytes) -> bytes:
    tagged = name.encode() + body
    return struct.pack(">I", len(body)) + tagged + struct.pack(">I", zlib.crc32(tagged))


def with_chunks(png: bytes, **chunks: bytes) -> bytes:
    at = png.index(b"IDAT") - 4
    return png[:at] + b"".join(png_chunk(name, body) for name, body in chunks.items()) + png[at:]


def chunks_of(png: bytes) -> dict[str, bytes]:
    chunks, at = {}, 8
    while at < len(png):
        (size,) = struct.unpack_from(">I", png, at)
        chunks[png[at + 4 : at + 8].decode()] = png[at + 8 : at + 8 + size]
        at += size + 12
    return chunks


def raw_profile(kind: str, data: bytes) -> bytes:
    """The body of a zTXt chunk, as GIMP and ImageMagick write one."""
    text = f"\n{kind}\n{len(data):8}\n{data.hex(chr(10), -36)}\n"
    return f"Raw profile type {kind}\0\0".encode() + zlib.compress(text.encode())


VIDEO = struct.pack(">I", 32) + b"ftypmp42" + bytes(20) + struct.pack(">I", 108) + b"mdat" + b"\xff\xd8" * 50
