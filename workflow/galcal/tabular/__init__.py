"""Read a table as its user saved it. One reader serves observations, model output and imports."""

from galcal.tabular.reader import read_table
from galcal.tabular.table import TextTable

__all__ = ["TextTable", "read_table"]
