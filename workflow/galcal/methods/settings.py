"""The `method` block: how the runs are chosen, emulated and sampled."""

from typing import Literal

from pydantic import Field, field_validator

from galcal.problem.likelihood import LikelihoodSettings
from galcal.settings import Settings

MAX_RUNS = 100_000
PAPER_COUNT = 100
"""Hold-out runs, and confirmations, in Madar et al. No default is larger."""
DESIGN_PART, WAVE_PART = 5, 8
"""The first design and a wave take one run in this many of the budget. That makes five or six
waves, each of which costs a training and a wait in the queue."""
HOLDOUT_PART = 8
"""One design point in this many is held out, which costs the emulator little."""
FEWEST_HOLDOUTS = 4
"""Fewer runs say too little about a whole box."""
SMALL_DESIGN, SMALL_DESIGN_PART = HOLDOUT_PART * FEWEST_HOLDOUTS, 3
"""A small budget gives up to a third to a design that can test the emulator over the whole box."""
VERIFYING_PART, FEWEST_VERIFICATIONS, MOST_VERIFICATIONS = 12, 4, 40
"""Four runs catch errors that are twice their bars; forty give a forecast's width to a tenth."""
FEWEST_RUNS_TO_VERIFY = 16
"""A smaller budget needs every run to find the fit."""
CONFIRMING_PART, CONFIRMING_PART_IF_VERIFIED, FEWEST_CONFIRMATIONS = 15, 40, 2
"""Verifying runs are good fits too, so fewer emulated ones need confirming beside them."""
MOST_SEEDS, RUNS_PER_SEED = 3, 6
"""Three more seeds halve the frozen noise, and each may cost the model a set of merger trees."""
OPTIMISER_DESIGN = 8
"""Chosen runs teach more than random ones, so the design is about this, in whole rounds."""
SMALLEST_ROUND = 4
"""Fewer runs at a time leave a laptop's cores idle."""


class EmulatorSettings(Settings):
    recipe: Literal["auto", "gp", "residual", "madar"] = Field(
        "auto",
        description="`gp`: Gaussian processes. `residual`: residual networks. `madar`: the "
        "networks of Madar et al. `auto` picks one of the first two by the number of runs.",
    )
    members: int = Field(5, ge=1, le=100, description="Networks in the ensemble, a job each.")
    epochs: int | None = Field(None, ge=1, description="Most epochs; by default the recipe's own.")


class SamplerSettings(Settings):
    kind: Literal["smc", "metropolis"] = Field(
        "smc", description="`smc` runs until it has converged; `metropolis` is Madar et al.'s."
    )
    jobs: int = Field(2, ge=1, le=1000, description="Independent jobs that share the chains.")
    chains: int = Field(100, ge=2, le=10_000, description="Chains of `metropolis`, in all.")
    steps: int = Field(
        15_000, ge=20, le=1_000_000, description="Steps of each chain; for `smc`, the most."
    )


class Method(Settings):
    kind: str = Field(
        "emulate",
        description="`emulate`: emulator and MCMC. `optimise`: Bayesian optimisation. Or the name "
        "of another package's strategy.",
    )
    runs: int = Field(
        300,
        ge=0,
        le=MAX_RUNS,
        description="The most parameter sets a variant may simulate, counting hold-out, "
        "repeated, verifying, confirming and failed ones but not the fiducial model.",
    )
    design: Literal["sobol", "latin"] = Field("sobol", description="Kind of first design.")
    first_design: int | None = Field(
        None, ge=2, description="Points in the first design, hold-out included."
    )
    holdout: int | None = Field(
        None, ge=0, description="Design points that `emulate` never trains on."
    )
    waves: bool = Field(
        True, description="`emulate` in waves; `false` spends the budget on one design."
    )
    per_round: int | None = Field(
        None, ge=1, le=10_000, description="Points proposed in each wave or optimiser round."
    )
    confirm: int | None = Field(
        None, ge=1, description="Emulated best fits that `emulate` checks with real runs."
    )
    verify: int | None = Field(
        None, ge=0, description="Posterior draws with which `emulate` tests its emulator."
    )
    tolerance: float = Field(
        0.01,
        ge=0,
        le=0.14,
        description="Waves end early once the posterior's estimated distance from the exact one "
        "is under this, and fresh runs agree.",
    )
    refit: int = Field(
        8, ge=0, description="New runs that an edit may cost once `runs` has been spent."
    )
    reuse: bool = Field(
        True, description="Learn from every stored run of the same model inside the ranges."
    )
    optimiser: Literal["composite", "ei"] = Field(
        "composite", description="`composite` models every bin; `ei` is Elliott et al.'s."
    )
    emulator: EmulatorSettings = Field(default_factory=EmulatorSettings)
    sampler: SamplerSettings = Field(default_factory=SamplerSettings)
    likelihood: LikelihoodSettings = Field(default_factory=LikelihoodSettings)

    @field_validator("verify")
    @classmethod
    def _check_verify(cls, count: int | None) -> int | None:
        if count and count < FEWEST_VERIFICATIONS:
            raise ValueError(f"a test needs {FEWEST_VERIFICATIONS} runs or more; 0 turns it off")
        return count

    @property
    def as_published(self) -> bool:
        """The method of Madar et al., to which nothing is added unless the study asks."""
        return self.kind == "emulate" and not self.waves and self.sampler.kind == "metropolis"

    def verifications(self) -> int:
        if self.kind != "emulate":
            return 0
        if self.verify is not None:
            return self.verify
        if self.as_published or self.runs - (self.confirm or 0) < FEWEST_RUNS_TO_VERIFY:
            return 0
        return min(MOST_VERIFICATIONS, max(FEWEST_VERIFICATIONS, self.runs // VERIFYING_PART))

    def confirmations(self) -> int:
        if self.kind == "optimise":
            return 0
        part = CONFIRMING_PART_IF_VERIFIED if self.verifications() else CONFIRMING_PART
        return self.confirm or max(FEWEST_CONFIRMATIONS, min(PAPER_COUNT, self.runs // part))

    def closing_size(self) -> int:
        """Runs in the round that follows the waves."""
        return self.confirmations() + self.verifications()

    def fresh_seeds(self) -> int:
        """The most other sets of random numbers that repeats and the best fit's score use."""
        return 0 if self.as_published else min(MOST_SEEDS, self.runs // RUNS_PER_SEED)

    def design_size(self, free: int) -> int:
        """Points in the first design, for `free` varied parameters."""
        room = max(0, self.runs - self.closing_size())
        if self.first_design:
            return min(room, self.first_design)
        if self.kind == "optimise" and self.optimiser == "ei":
            return min(room, 2 * free)  # as in Elliott et al.
        if self.kind == "optimise":
            return min(room, -(-OPTIMISER_DESIGN // self.round_size()) * self.round_size())
        small = min(SMALL_DESIGN, self.runs // SMALL_DESIGN_PART)
        return min(room, max(2 * free + 2, small, self.runs // DESIGN_PART)) if self.waves else room

    def holdout_size(self, design_size: int) -> int:
        if self.kind == "optimise":
            return 0
        if self.holdout is not None:
            return self.holdout
        return min(PAPER_COUNT, design_size // HOLDOUT_PART)

    def round_size(self) -> int:
        if self.per_round:
            return self.per_round
        if self.kind == "optimise":
            return 1 if self.optimiser == "ei" else SMALLEST_ROUND
        return max(SMALLEST_ROUND, self.runs // WAVE_PART)
