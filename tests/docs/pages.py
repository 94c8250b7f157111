"""Reads the Markdown pages of the tree, and finds the examples in them."""

import os
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pytest
from markdown_it import MarkdownIt
from markdown_it.token import Token

ROOT = Path(__file__).absolute().parents[2]
BUILD = Path(os.environ.get("PIXFUSE_BUILD", ROOT / "build/release")).absolute()
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])

NEEDS_GPU = "the example ran until it asked for a GPU"


class Example(NamedTuple):
    page: Path
    line: int
    text: str
    language: str = "sh"
    source: str = ""  # The file that it quotes, if it is a quotation.

    @property
    def place(self) -> str:
        return f"{self.page.relative_to(ROOT)}:{self.line}"


@cache
def tokens(page: Path) -> list[Token]:
    return MarkdownIt("commonmark").enable("table").parse(page.read_text())


def spans(page: Path, *kinds: str) -> Iterator[Token]:
    """The pieces of running text that are of those kinds, such as links."""
    return (span for token in tokens(page) for span in token.children or [] if span.type in kinds)


def blocks() -> Iterator[Example]:
    """Every fenced block that names a language."""
    for page in PAGES:
        for token in tokens(page):
            if token.type == "fence" and token.info and token.map:
                yield Example(page, token.map[0] + 2, token.content, *token.info.split(maxsplit=1))


def examples(language: str) -> list[Example]:
    found = [block for block in blocks() if block.language == language and not block.source]
    assert found, f"no page has a block of {language}"
    return found


def for_each(found: list[Example]) -> Any:
    return pytest.mark.parametrize("example", found, ids=[example.place for example in found])


def shell(command: str, *args: str | Path, **options: Any) -> subprocess.CompletedProcess[str]:
    """Runs it as a terminal would, with both of its streams in `stdout`."""
    return subprocess.run(
        ["bash", "-eo", "pipefail", "-c", command, "bash", *args],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=300,
        **options,
    )
