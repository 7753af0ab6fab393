"""Set LaTeX in a bare article."""

import shutil
import subprocess

import pytest


def typeset(body, folder):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    document = f"\\documentclass{{article}}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"
    (folder / "paper.tex").write_text(document, encoding="ascii")
    command = [
        "pdflatex",
        "-halt-on-error",
        "-interaction=nonstopmode",
        "-no-shell-escape",
        "paper",
    ]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    assert "Missing character" not in (folder / "paper.log").read_text(errors="replace")


def typeset_tables(results, folder):
    tables = sorted(results.root.glob("tables/*.tex"))
    typeset("\n\n".join(path.read_text() for path in tables), folder)
