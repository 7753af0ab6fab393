"""List a round's points for the user, under the names that its jobs have."""

import csv
from pathlib import Path

from galcal.files import atomic
from galcal.jobs.job import Job
from galcal.text import inert


def run(job: Job) -> None:
    points = job.manifest.points
    names = list({name: None for point in points for name in point["parameters"]})
    keys = list({key: None for point in points for key in point["overrides"]}.keys() - set(names))
    own = ["point", "id", "role", "replicate", "cheap"]
    header = (
        [f"run_{name}" if name in names + keys else name for name in own] + names + sorted(keys)
    )
    path = Path(job.rounds.points(job.round))
    with atomic(path) as temporary, temporary.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(map(inert, header))
        for number, point in enumerate(points):
            values = point["overrides"] | point["parameters"]
            cells = [values.get(name, "") for name in header[len(own) :]]
            cells = [inert(cell) if isinstance(cell, str) else cell for cell in cells]
            writer.writerow([f"p{number:03d}", *(point[key] for key in own[1:]), *cells])
