# What all rules share. workflow/galcal_snakemake/graph.py holds their input functions.

import importlib.util
import sys
from pathlib import Path

if importlib.util.find_spec("galcal") is None:
    sys.path.insert(0, str(Path(workflow.snakefile).parents[1]))

from galcal_snakemake.graph import Graph

graph = Graph(workflow, checkpoints, config)
STUDY = graph.folder
ROUND = f"{STUDY}/rounds/{{round}}"
FINAL = f"{STUDY}/rounds/final"
VARIANT = f"{STUDY}/variants/{{variant}}"
PREFIX = graph.products.prefix("{variant}")


wildcard_constraints:
    round=r"\d+|final",
    variant=r"[^/]+",
    part=r"[\w.-]+",
    index=r"\d+",
