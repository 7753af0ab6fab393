"""A small `command` study whose campaign runs in this process, without its report."""

import json
import math

from galcal.campaign.campaign import Campaign
from galcal.campaign.config import Config
from galcal.campaign.status import describe_status
from galcal.campaign.validate import open_study
from galcal.jobs.in_process import make

TRUTH = {"log_phi": -1.9, "m_star": -21.5, "alpha": -1.1}
MODEL = """\
import json, math, os, sys
here = os.path.dirname(os.path.abspath(__file__))
p = json.load(open(sys.argv[1]))
with open(os.environ["CALLS"], "a") as calls:
    calls.write(json.dumps([p, sys.argv[3:]]) + "\\n")
count, factor = len(open(os.environ["CALLS"]).readlines()), p.get("factor", 1)
{line}
with open(sys.argv[2], "w") as out:
    out.write("dataset,x,y\\n")
    for step in range(41):
        x = -25 + step / 4
        r = 10 ** (0.4 * (p["m_star"] - x))
        y = factor * 0.921 * 10 ** p["log_phi"] * r ** (p["alpha"] + 1) * math.exp(-r)
        out.write(f"lf,{{x}},{{y:.6e}}\\n")
"""
X = [-23 + step / 2 for step in range(12)]


def schechter(p, x):
    r = 10 ** (0.4 * (p["m_star"] - x))
    return 0.921 * 10 ** p["log_phi"] * r ** (p["alpha"] + 1) * math.exp(-r)


class Desk:
    def __init__(self, root, monkeypatch, line=""):
        self.root, self.folder, self.results = root, root / "study", root / "results"
        self.folder.mkdir(parents=True)
        self.path, self._monkeypatch = self.folder / "study.yaml", monkeypatch
        self.write("lf.csv", "x,y\n" + "".join(f"{x},{schechter(TRUTH, x)}\n" for x in X))
        self.write_model(line)
        self.study = {
            "name": "s",
            "batch": 50,
            "simulator": {"kind": "command", "command": "python -S model.py {parameters} {output}"},
            "parameters": {"log_phi": [-3, -1], "m_star": [-23, -20], "alpha": [-1.6, -0.6]},
            "datasets": {"lf": {"file": "lf.csv"}},
            "method": {"kind": "optimise", "runs": 8, "first_design": 8},
            "figures": {"dpi": 40},
        }

    def write(self, name, text):
        (path := self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def write_model(self, line=""):
        self.write("model.py", MODEL.format(line=line))

    def open(self):
        self._monkeypatch.setenv("CALLS", str(self.root / "calls"))
        self.path.write_text(json.dumps(self.study))
        return open_study(Config(study=str(self.path), results=str(self.results)))

    def run(self, cores=1):
        """Make every run, and return how many calls of the model that took."""
        before = len(self.calls())
        with Campaign(self.open(), Config().resources.simulate) as campaign:
            while (step := campaign.advance(cores, execute=True)).ending != "report":
                make(campaign, step)
        self.campaign = campaign
        return len(self.calls()) - before

    def calls(self):
        path = self.root / "calls"
        return list(map(json.loads, path.read_text().splitlines())) if path.exists() else []

    def status(self):
        lines = describe_status(self.open()).splitlines()[1:]
        return "\n".join(line for line in lines if "log:" not in line and "cost:" not in line)

    def stored(self):
        return sorted(self.results.glob("store/runs/*/*.h5"))
