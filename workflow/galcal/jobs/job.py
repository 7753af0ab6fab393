"""A job's view of its round."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from galcal.campaign.rounds import Manifest, Rounds
from galcal.errors import DamagedFile
from galcal.files import read_json

if TYPE_CHECKING:
    from collections.abc import Callable

    from galcal.campaign.setup import Setup
    from galcal.campaign.standing import Standing
    from galcal.campaign.table import RunTable
    from galcal.methods.emulator.storage import TrainedEmulator
    from galcal.methods.posterior import Posterior
    from galcal.methods.runs import Runs
    from galcal.methods.settings import Method


Content = TypeVar("Content")


@dataclass(frozen=True)
class Job:
    rounds: Rounds
    round: str
    part: str = ""
    """Which of the stage's jobs it is: a run, a member, a family of figures."""
    variant: str = ""
    threads: int = 1
    given: "Setup | None" = None
    """In place of the frozen plan, where the model is an object in this process."""
    on_run: "Callable[[], object]" = field(default=lambda: None)

    @property
    def manifest(self) -> Manifest:
        return self.rounds[self.round]

    @property
    def folder(self) -> Path:
        return self.rounds.study_folder

    @cached_property
    def setup(self) -> "Setup":
        from galcal.campaign.plan import Plan
        from galcal.campaign.setup import Setup

        if self.given:
            return self.given
        plan = Plan.model_validate(read_json(self.rounds.plan(self.round))["frozen"])
        return Setup(plan, self.folder.parent)

    @cached_property
    def standing(self) -> "Standing":
        from galcal.campaign.calibration import Calibration
        from galcal.campaign.standing import Standing

        ledgers = self.manifest.ledgers.items()
        return Standing(self.setup, [Calibration(self.setup, *pair) for pair in ledgers])

    def table(self, variant: str) -> "RunTable":
        from galcal.campaign.table import read_tables

        return read_tables(Path(self.rounds.table(self.round)), variant)[variant]

    def seen(self, variant: str) -> "Runs":
        runs = self.table(variant).runs(self.setup.problem(variant))
        return runs.take(self.setup.strategy(variant, self.manifest.cheap_cost).seen(runs))

    def method(self, variant: str) -> "Method":
        """The study's, with the recipe that was planned for this round."""
        method, recipe = self.setup.study.method, self.manifest.fit(variant).recipe
        emulator = method.emulator.model_copy(update={"recipe": recipe})
        return method.model_copy(update={"emulator": emulator})

    def emulator(self, variant: str) -> "TrainedEmulator":
        from galcal.methods.emulator.storage import assemble, read_member

        paths = self.rounds.members(self.round, variant)
        return assemble([_read(read_member, path) for path in paths])

    def posterior(self, variant: str) -> "Posterior":
        from galcal.methods.posterior import Posterior
        from galcal.methods.sampling.chains import join_chains, load_chains

        paths = self.rounds.chains(self.round, variant)
        chains = [_read(lambda one: load_chains([one]), path) for path in paths]
        return Posterior(self.emulator(variant), join_chains(chains))


def _read(reader: "Callable[[Path], Content]", path: str) -> "Content":
    try:
        return reader(Path(path))
    except (OSError, KeyError, RuntimeError) as error:
        raise DamagedFile(Path(path), error) from None
