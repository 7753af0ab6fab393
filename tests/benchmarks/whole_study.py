"""A shipped study from an empty results folder, on two cores, and where its time goes.

python -m tests.benchmarks.whole_study STUDY RESULTS

Overhead is the wall time in which no job is at work: each is either not started, or importing.
"""

import json
import os
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.benchmarks.campaign import timed

STOPWATCH = """
import atexit, builtins, json, sys, time
start, importing, depth, plain = time.time(), 0.0, 0, builtins.__import__
def timed_import(*args, **kwargs):
    global importing, depth
    depth, before = depth + 1, time.time()
    try:
        return plain(*args, **kwargs)
    finally:
        depth -= 1
        importing += 0 if depth else time.time() - before
def record():
    with open({log!r}, "a") as log:
        print(json.dumps([sys.argv[2], start + importing, time.time()]), file=log)
if "galcal.jobs" in sys.orig_argv:
    builtins.__import__ = timed_import
    atexit.register(record)
"""


def covered(intervals):
    total = reached = 0
    for start, end in sorted(intervals):
        total += max(0, end - max(start, reached))
        reached = max(reached, end)
    return total


def benchmark(study, results, folder):
    assert not Path(results).exists(), "give a new results folder"
    (folder / "sitecustomize.py").write_text(STOPWATCH.format(log=str(folder / "jobs")))
    os.environ["PYTHONPATH"] = str(folder)
    os.environ["XDG_CACHE_HOME"] = str(folder)  # So that compiling the model counts.
    start = time.time()
    timed(study, "snakemake", "--cores", "2", "--config", f"study={study}", f"results={results}")
    wall = time.time() - start
    jobs = [json.loads(line) for line in (folder / "jobs").read_text().splitlines()]
    overhead = wall - covered(job[1:] for job in jobs)
    rounds = Counter(job[0] for job in jobs)
    print(f"{wall:.0f} s of wall time, {overhead / wall:.0%} of it overhead")
    print(f"{overhead / rounds['gather']:.1f} s of overhead for each of {rounds['gather']} rounds")
    for stage, count in rounds.items():
        print(f"  {stage}: {count} jobs, {covered(j[1:] for j in jobs if j[0] == stage):.0f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        benchmark(*sys.argv[1:], Path(name))
