"""A pipeline as plain strings, which torch.compile can keep in a graph, and the way back from them."""

from __future__ import annotations

import functools
import weakref

from . import _native
from ._errors import PipelineError
from ._replays import Replays

_by_digest: weakref.WeakValueDictionary[str, Replays] = weakref.WeakValueDictionary()


def identify(pipeline: _native.Pipeline, text: str, origin: str) -> tuple[str, Replays]:
    """A digest in place of the files, which are too large to pass on each call. Without files it is empty.

    `replays_of` knows the digest for as long as the replays live, which equal pipelines share.
    """
    if not (files := pipeline.files()):
        return "", Replays(pipeline)
    import hashlib

    digests = {name: hashlib.sha256(content).digest() for name, content in files.items()}
    digest = hashlib.sha256(repr((text, origin, digests)).encode()).hexdigest()
    return digest, _by_digest.setdefault(digest, Replays(pipeline))


@functools.lru_cache(maxsize=256)
def replays_of(text: str, origin: str, digest: str) -> Replays:
    if not digest:
        return Replays(_native.Pipeline.parse(text, origin, {}, False))
    if digest not in _by_digest:
        raise PipelineError(
            f"the graph was compiled with the files of {text!r} as they then were; "
            "make that pipeline, or load its pickle, before running the graph"
        )
    return _by_digest[digest]
