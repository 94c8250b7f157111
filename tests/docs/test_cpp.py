"""C++ blocks compile and run. Each is the body of a function, in one program that runs any of them."""

import re
from pathlib import Path

import pytest
from pages import BUILD, NEEDS_GPU, ROOT, Example, examples, for_each, shell

BLOCKS = examples("cpp")
INCLUDE = re.compile(r"^#include .*", re.MULTILINE)

# pkg-config knows what the libraries need; they come from the build folder, not an installed copy.
COMPILE = """
export PKG_CONFIG_PATH=$2/package:$PKG_CONFIG_PATH
flags=$(pkg-config --define-variable=libdir=. --define-variable=includedir=. --libs pixfuse-io)
"${CXX:-c++}" -std=c++20 $CXXFLAGS -I"$1/include" -I"$1/tests/docs" examples.cpp -o examples \\
  -L"$2/lib" -Wl,-rpath,"$2/lib" $flags
"""


def source() -> str:
    lines = ['#include "givens.hpp"']
    for index, block in enumerate(BLOCKS):
        lines += INCLUDE.findall(block.text)
        lines += [f"struct Example{index} : Givens {{ void run() {{", f'#line {block.line} "{block.page}"']
        lines += [INCLUDE.sub("", block.text), "}};"]
    lines += ["int main(int, char** argv) {"]
    lines += [f"if (std::stoi(argv[1]) == {i}) return status_of<Example{i}>();" for i in range(len(BLOCKS))]
    return "\n".join([*lines, "return 2;", "}"])


@pytest.fixture(scope="module")
def program(tmp_path_factory: pytest.TempPathFactory) -> Path:
    if not (BUILD / "package/pixfuse-io.pc").exists():
        pytest.skip("the C++ examples need PIXFUSE_INSTALL")
    folder = tmp_path_factory.mktemp("cpp")
    (folder / "examples.cpp").write_text(source())
    done = shell(COMPILE, ROOT, BUILD, cwd=folder)
    assert done.returncode == 0, done.stdout
    return folder / "examples"


@for_each(BLOCKS)
@pytest.mark.usefixtures("in_samples")
def test_a_block_runs(example: Example, program: Path) -> None:
    done = shell('"$@"', program, str(BLOCKS.index(example)))
    if done.returncode == 77:
        pytest.skip(NEEDS_GPU)
    assert done.returncode == 0, done.stdout
