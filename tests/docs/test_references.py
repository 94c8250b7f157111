"""Links, paths and quoted code lead to what is in the tree."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from pages import PAGES, ROOT, Example, blocks, for_each, spans, tokens

for_each_page = pytest.mark.parametrize("page", PAGES, ids=[page.name for page in PAGES])


def anchors(page: Path) -> set[str]:
    """As GitHub makes them of headings."""
    found: set[str] = set()
    for opening, heading in zip(tokens(page), tokens(page)[1:], strict=False):
        if opening.type == "heading_open":
            words = "".join(span.content for span in heading.children or [])
            plain = re.sub(r"[^\w\- ]", "", words.lower()).replace(" ", "-")
            found.add(
                next(it for n in range(len(found) + 1) if (it := f"{plain}-{n}" if n else plain) not in found)
            )
    return found


def links(page: Path) -> list[tuple[Path, str]]:
    """The file and the anchor of each relative one."""
    urls = [
        urlsplit(str(it.attrs.get("href") or it.attrs["src"])) for it in spans(page, "link_open", "image")
    ]
    return [
        (page.parent / unquote(url.path) if url.path else page, url.fragment)
        for url in urls
        if not url.scheme
    ]


@for_each_page
def test_links_lead_somewhere(page: Path) -> None:
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target), f"{target} has no #{anchor}"


def test_the_readme_links_every_page_of_the_manual() -> None:
    assert set(ROOT.glob("docs/*.md")) <= {target for target, _ in links(ROOT / "README.md")}


@for_each_page
def test_paths_exist(page: Path) -> None:
    path = re.compile(r"(bench|cli|cmake|docs|examples|include|python|scripts|src|tests)/[a-z0-9_./*-]*[a-z]")
    named = [span.content for span in spans(page, "code_inline") if path.fullmatch(span.content)]
    assert [name for name in named if not any(ROOT.glob(name))] == []


@for_each([block for block in blocks() if block.source])
def test_a_quotation_is_in_its_file(example: Example) -> None:
    assert " ".join(example.text.split()) in " ".join((ROOT / example.source).read_text().split())


@for_each([block for block in blocks() if not block.source])
def test_a_block_is_of_a_language_that_is_run(example: Example) -> None:
    if example.language == "cmake":
        pytest.skip("the example builds, installs or tests")
    assert example.language in {"sh", "console", "pf", "python", "cpp", "text"}


@pytest.mark.parametrize(
    ("heading", "word"), [("Adding an op", "contrast"), ("Adding a pixel format", "nv21")]
)
def test_a_recipe_names_each_source_file_that_knows_its_example(heading: str, word: str) -> None:
    recipe = (ROOT / "CONTRIBUTING.md").read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]
    sources = [path for top in ("cli", "include", "python", "src") for path in (ROOT / top).rglob("*.*")]
    knowing = {
        str(path.relative_to(ROOT))
        for path in sources
        if path.suffix in (".cpp", ".hpp", ".cuh", ".py", ".pyi")
        and re.search(rf"\b{word}\b", path.read_text())
    }
    assert knowing
    assert {name for name in knowing if f"`{name}`" not in recipe} == set()


def test_the_architecture_names_only_source_files_that_exist() -> None:
    names = {path.name for top in ("cli", "python", "src") for path in (ROOT / top).rglob("*.*")}
    named = {span.content for span in spans(ROOT / "docs/architecture.md", "code_inline")}
    assert {name for name in named if re.fullmatch(r"\w+\.(cpp|hpp|cuh|py)", name)} - names == set()


def test_the_architecture_has_a_row_for_each_folder_and_each_cuda_loop() -> None:
    page = (ROOT / "docs/architecture.md").read_text()
    folders = [path.name for path in (ROOT / "src").iterdir() if path.is_dir()]
    assert [name for name in folders if f"\n| `src/{name}" not in page] == []
    config = (ROOT / "src/cuda/codegen/kernel_config.hpp").read_text()
    loops = re.findall(r"\w+", config.split("enum class Skeleton")[1].split("{")[1].split("}")[0])
    assert [name for name in loops if f"\n| `{name}` |" not in page] == []
