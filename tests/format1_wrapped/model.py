"""A `command` model that logs each call and obeys faults.json: model.py PARAMETERS OUTPUT [Z]."""

import json
import math
import os
import sys
import time
from pathlib import Path

here = Path(__file__).parent
p = json.loads(Path(sys.argv[1]).read_text())
z = float(sys.argv[3]) if len(sys.argv) > 3 else 0.0
faults = json.loads((here / "faults.json").read_text()) if (here / "faults.json").exists() else {}


def once(fault):
    """Whether this is the first call to meet a fault that is to happen only once."""
    try:
        return fault in faults and os.close(os.open(here / fault, os.O_CREAT | os.O_EXCL)) is None
    except FileExistsError:
        return False


def log(name):
    with (here / name).open("a") as calls:
        calls.write(json.dumps([p, z], sort_keys=True) + "\n")


log("calls.log")
if p["slope"] > faults.get("crash_above", math.inf):
    sys.exit("the solver diverged")
if once("hang"):
    time.sleep(600)
while "wait" in faults and not (here / "go").exists():
    time.sleep(0.05)

rows = ["dataset,x,y"]
for x in range(9):
    rows.append(f"line,{x},{10 ** (p['level'] + p['slope'] * x + p.get('offset', 0))}")
    rows.append(f"bump,{x},{10 ** (p['level'] - 0.02 * (x - 8 * p['slope']) ** 2)}")
if once("truncate"):
    rows = rows[:5]
else:
    log("finished.log")
Path(sys.argv[2]).write_text("\n".join(rows) + "\n")
