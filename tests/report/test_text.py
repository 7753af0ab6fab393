"""Numbers and users' text in LaTeX, CSV and figures."""

import io

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from galcal.report.cells import Table, exact, interval, number, words
from galcal.report.draws import distinct
from galcal.report.export import read_csv, write_csv
from galcal.report.figures.labels import length, plain, wrapped
from galcal.report.latex import MATHEMATICS, latex_text
from galcal.report.page.mathtext import as_runs
from tests.report.pdflatex import typeset
from tests.report.studies import ODD


@pytest.mark.parametrize(
    ("cell", "tex"),
    [
        (number(2e-10), r"$2\times10^{-10}$"),
        (number(-9.999e6), r"$-1\times10^{7}$"),
        (number(3952.4), "$3950$"),
        (number(-21.40312, 0.02), "$-21.403$"),
        (number(np.nan), "--"),
        (exact(2.105e-16), r"$2.105\times10^{-16}$"),
        (interval(0.88e-9, 1e-9, 1.25e-9), r"$(1.00^{+0.25}_{-0.12})\times10^{-9}$"),
        (interval(3701.2, 3953.3, 4222.1), "$3950^{+270}_{-250}$"),
        (interval(3, 3, 4), "$3^{+1}_{-0}$"),
    ],
)
def test_numbers(cell, tex):
    assert cell.tex == tex


def test_any_label_compiles(tmp_path):
    every = "".join(map(chr, [*range(0x250), *range(0x370, 0x400), *range(0x2000, 0x2300)]))
    labels = [
        ODD,
        "[x]",
        "*",
        "".join(MATHEMATICS),
        *(every[i : i + 40] for i in range(0, len(every), 40)),
    ]
    typeset(Table(["a", ODD], [[words(text)] * 2 for text in labels], labels).latex(ODD), tmp_path)
    assert latex_text("\\x{} 5% Ω M☉ σ₈ s⁻¹ é") == (
        r"$\backslash$x$\{$$\}$ 5\% $\Omega$ M$\odot$ $\sigma$${}_{8}$ s${}^{-1}$ \'{e}"
    )


def test_text_stays_text_in_csv(tmp_path):
    table = pd.DataFrame(
        {"dataset": ["=1+1", "'@x", "NA", "007", 'a,"b'], "-y": [-1.0, 2, 3, 4, np.nan]}
    )
    write_csv(table, tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().startswith("dataset,'-y\n'=1+1,-1.0\n")
    pd.testing.assert_frame_equal(read_csv(tmp_path / "t.csv"), table)


@pytest.mark.filterwarnings("ignore:Glyph")
def test_labels_are_cut_to_size_and_never_become_mathematics():
    figure = Figure()
    for width in range(8, 24):
        for text in ("$\\bad{$" * 9, "a\\$\\b" * 9, "a$" * 30, ODD):
            label = wrapped(plain(text), width)
            assert length(label) <= width + 1
            figure.text(0, 0, label)
            figure.text(0, 0, wrapped(plain(text) + ", $z = 4$", width, 9))
    figure.savefig(io.BytesIO(), format="svg")


def test_axis_labels_for_the_browser():
    runs = as_runs(r"5 \$ $\phi\ [h^3\,{\rm Mpc}^{-3}]M_\odot$")
    assert [text for place, text in runs if place] == ["3", "−3", "⊙"]
    assert "".join(text for _, text in runs) == "5 $ φ [h3\u2009Mpc−3]M⊙"


def test_stored_names_never_meet():
    assert distinct(["chain", "chain_", "x"], ["chain"]) == {
        "chain": "chain__",
        "chain_": "chain_",
        "x": "x",
    }
