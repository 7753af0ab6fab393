"""Where the Snakefile, rules, environments and shipped studies are."""

from pathlib import Path

PACKAGE = Path(__file__).parent
_IN_WHEEL = PACKAGE / "bundle"
HOME = _IN_WHEEL if _IN_WHEEL.is_dir() else PACKAGE.parents[1]
