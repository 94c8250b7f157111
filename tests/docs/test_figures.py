"""The tables of figures and the chart are those of bench/results."""

import sys

from pages import ROOT, shell


def test_the_figures_are_up_to_date() -> None:
    done = shell('"$@"', sys.executable, "-B", ROOT / "bench/tables.py", "--check")
    assert done.returncode == 0, done.stdout
