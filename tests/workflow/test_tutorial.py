"""The tutorial's commands, edits and Python, in order, on a smaller copy of its study."""

import re
import subprocess
import sys

from galcal.document import read_yaml
from galcal.home import HOME
from tests.workflow.harness import Project, finish

STEPS = (HOME / "docs/tutorial.md").read_text().partition("## 1.")[2].partition("## Other")[0]


def test_the_tutorial_works_as_written(tmp_path):
    project = Project(tmp_path / "my-project")
    project.config, project.study = {}, read_yaml(HOME / "config/studies/halpha.yaml")
    project.file = "config/studies/halpha.yaml"
    study = project.study
    study["simulator"] |= {"resolution": "low"}
    study["parameters"] = {name: study["parameters"][name] for name in ("vhotdisk", "alpha_cool")}
    study |= {"method": {"runs": 20, "per_round": 8}, "figures": {"dpi": 40}}
    said = []
    for language, block in re.findall(r"```(\w*)\n(.*?)```", STEPS, re.DOTALL):
        if language == "yaml":
            (tmp_path / "edit.yaml").write_text(block)
            for key, entries in read_yaml(tmp_path / "edit.yaml").items():
                study[key] |= entries
        elif language == "python":
            subprocess.run([sys.executable, "-c", block], cwd=project.folder, check=True)
        for line in [] if language else block.splitlines():
            _, program, *arguments = line.partition("#")[0].split()
            said.append(finish(project.start(*arguments, program=program, cores=None)))
    assert "Model runs needed now" in said[0] and "At most 8 more" in said[-2]
    assert len(said[1].splitlines()) < 60 and "results/halpha/report.html" in said[1]
    promised = re.findall(r"`((?:figures|tables|variants)/[\w./]+\.\w+)`", STEPS)
    assert len(promised) > 5
    assert [name for name in promised if not (project.results / "halpha" / name).exists()] == []
    assert "Deep" in (project.results / "halpha/tables/forecasts.tex").read_text()
