"""The docs stay true to the code."""

import re

from galcal.home import HOME
from tools.configuration_reference import PAGE, page


def test_the_configuration_reference_is_current():
    assert PAGE.read_text() == page(), "run tools/configuration_reference.py"


def test_links_between_pages_resolve():
    pages = [HOME / "README.md", *HOME.glob("docs/*.md"), HOME / "config/README.md"]
    links = [
        (p, link) for p in pages for link in re.findall(r"\]\((?!http)([^)#]+)", p.read_text())
    ]
    assert links and [link for p, link in links if not (p.parent / link).exists()] == []
