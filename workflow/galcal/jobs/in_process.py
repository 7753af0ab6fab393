"""Drive a campaign in this process: the workflow's jobs, one after another."""

import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from galcal.campaign.campaign import Campaign
from galcal.campaign.config import Config
from galcal.campaign.load import find_study, for_a_function
from galcal.campaign.news import news_of
from galcal.campaign.planner import Step
from galcal.campaign.rounds import FINAL
from galcal.campaign.validate import open_content
from galcal.document import read_yaml
from galcal.errors import disk_faults
from galcal.jobs.job import Job
from galcal.jobs.stages import run_stage
from galcal.models.function import Model
from galcal.progress import Progress
from galcal.report.closing import closing_words

Task = tuple[str, str, str, str, list[Any]]
"""A stage, round, part and variant, and the files that it makes."""


def calibrate(study: Any, model: Model | None, results: Path, *, progress: bool) -> Path:
    """The study's folder, once it is finished."""
    path = Path("study.yaml") if isinstance(study, dict) else find_study(str(study))
    content = dict(study) if isinstance(study, dict) else read_yaml(path)
    config = Config.model_validate({"results": str(results)})
    shown = Progress(live=sys.stderr.isatty() or "ipykernel" in sys.modules)
    setup = open_content(for_a_function(content) if model else content, path, config, model)
    with disk_faults(), Campaign(setup, config.resources.simulate) as campaign:
        campaign.callback(shown.close)
        campaign.callback(campaign.watch.look)  # Learns what the function itself changes.
        while not campaign.step or campaign.step.ending != "report":
            step = campaign.advance(1, execute=True)
            if progress:
                shown.show(news_of(campaign, step))
            make(campaign, step)
    if progress:
        print(f"galcal: {closing_words(campaign)}", file=sys.stderr)
    return campaign.folder


def make(campaign: Campaign, step: Step) -> None:
    """Run those of the step's jobs whose files are missing."""
    for task in _tasks(campaign, step):
        _run(campaign, *task)


def _run(
    campaign: Campaign, stage: str, name: str, part: str, variant: str, made: list[Any]
) -> None:
    if all(Path(path).exists() for path in made):
        return
    log = (
        campaign.rounds.root
        / name
        / "logs"
        / f"{'_'.join(filter(None, [stage, variant, part]))}.log"
    )
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("w", encoding="utf-8") as text, redirect_stdout(text):
        run_stage(stage, Job(campaign.rounds, name, part, variant, given=campaign.setup))
    if stage in ("prepare", "simulate"):
        Path(made[0]).parent.mkdir(exist_ok=True)
        Path(made[0]).touch()


def _tasks(campaign: Campaign, step: Step) -> Iterator[Task]:
    rounds, products, last = campaign.rounds, campaign.products, step.name
    if step.ending == "recheck":
        yield "recheck", last, "", "", [rounds.root / last / "recheck.json"]
        return
    for name in (name for name in step.rounds if name != FINAL):
        yield "design", name, "", "", [rounds.points(name)]
        for stage, receipts in (("prepare", rounds.preparations), ("simulate", rounds.receipts)):
            yield from ((stage, name, Path(path).stem, "", [path]) for path in receipts(name))
    yield "gather", rounds[last].table, "", "", [rounds.table(last)]
    for variant in rounds[last].fits:
        for stage, paths in (("train", rounds.members), ("sample", rounds.chains)):
            for part, path in enumerate(paths(last, variant)):
                yield stage, Path(path).parents[1].name, str(part), variant, [path]
    if step.ending == "propose":
        yield "propose", last, "", "", [rounds.proposal(last)]
        return

    def files(*names: str) -> list[Any]:
        return [campaign.folder / name for name in names]

    for variant in products.variants:
        yield "analyse", FINAL, "", variant, files(*products.of_variant(variant))
    yield "summarise", FINAL, "", "", files("summary.json", *products.tables)
    for family in products.figures:
        yield "plot", FINAL, family, "", files(*products.figure_files(family))
    yield "page", FINAL, "", "", files("report.html")
