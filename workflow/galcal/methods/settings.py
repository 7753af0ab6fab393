"""The `method` block: how the runs are chosen, emulated and sampled."""

from typing import Literal

from pydantic import Field

from galcal.problem.likelihood import LikelihoodSettings
from galcal.settings import Settings

MAX_RUNS = 100_000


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
        "confirmation and failed ones but not the fiducial model.",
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

    def confirmations(self) -> int:
        if self.kind == "optimise":
            return 0
        return self.confirm or max(2, min(100, self.runs // 15))

    def design_size(self, free: int) -> int:
        """Points in the first design, for `free` varied parameters."""
        room = max(0, self.runs - self.confirmations())
        if self.first_design:
            return min(room, self.first_design)
        if self.kind == "optimise" and self.optimiser == "ei":
            return min(room, 2 * free)
        if self.kind == "optimise":
            # Chosen runs teach more than random ones, so the design is about 8, in whole rounds.
            return min(room, -(-8 // self.round_size()) * self.round_size())
        return min(room, max(2 * free + 2, self.runs // 3)) if self.waves else room

    def holdout_size(self, free: int) -> int:
        if self.kind == "optimise":
            return 0
        return min(100, self.design_size(free) // 8) if self.holdout is None else self.holdout

    def round_size(self) -> int:
        if self.per_round:
            return self.per_round
        if self.kind == "optimise":
            return 1 if self.optimiser == "ei" else 4
        return max(4, self.runs // 8)
