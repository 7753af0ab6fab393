"""The default sampler: tempering finds the modes, then Markov chains run until they agree."""

import numpy as np

from galcal.arrays import Array
from galcal.methods.sampling.chains import FEWEST_EFFECTIVE, Chains, LogLike, diagnostics
from galcal.methods.sampling.swarm import Swarm
from galcal.methods.sampling.tempering import add_scouts, temper

WALKERS, ROUGH_WALKERS = 400, 200
"""Enough to hold a mode with a hundredth of the weight, and to plan a wave."""
SCOUTS, ROUGH_SCOUTS = 40, 15
"""They are likely to find a mode to which a twentieth, or a tenth, of the prior leads uphill."""
CHAINS, DRAWS = 8, 500
"""Of each job. Two jobs then give each marginal to a distance of about 0.025."""
BURN_IN_COMPONENTS, BURN_IN_MOVES = (3, 4, 5, 6), 12
"""The size of the mixture in each phase of the burn-in, and the moves that all walkers make."""
OFFERS = 4
"""Local ones, and as many from the whole mixture, in each step of a chain. A call of the emulator
costs as much as some dozens of points, so smaller steps would save nothing."""
GROWTH, MORE_COMPONENTS, MOST_COMPONENTS = 1.3, 2, 32
"""Chains that disagree are run again, this much longer and with a finer mixture."""
MOST_KNOWN = 16_000
"""The latest states, to which chart and mixture are fitted."""
JOB_R_HAT = 1.009
"""Stricter than the joined jobs must reach, since each job decides alone."""


def smc(
    log_like: LogLike, dimensions: int, steps: int, rng: np.random.Generator, *, rough: bool = False
) -> Chains:
    """Every job returns the same number of draws, however many steps it needed.

    `rough` stops after the burn-in, and gives each walker's last few moves as a chain.
    """
    walkers = temper(log_like, dimensions, ROUGH_WALKERS if rough else WALKERS, rng)
    add_scouts(walkers, ROUGH_SCOUTS if rough else SCOUTS, rng)
    swarm = Swarm(log_like, walkers)
    path = swarm.state()[:, None]
    for components in BURN_IN_COMPONENTS:
        swarm.refit(path[:, -2 * BURN_IN_MOVES :], components)
        path = np.hstack([path, swarm.advance(BURN_IN_MOVES, 1, rng, tune=True)])
    if rough:
        return _as_chains(path[:, -BURN_IN_MOVES:])
    known = path[:, -2 * BURN_IN_MOVES :].reshape(-1, dimensions + 1)
    swarm.walkers.keep(rng.choice(WALKERS, CHAINS, replace=False))
    length = min(DRAWS, steps)
    while True:
        swarm.refit(known, components)
        path = swarm.advance(length, OFFERS, rng, tune=False)
        chains, steps = _as_chains(path), steps - length
        if steps < length or _long_enough(chains):
            return chains
        lingered = path[:, :: length // DRAWS].reshape(-1, dimensions + 1)
        known = np.vstack([known, lingered])[-MOST_KNOWN:]
        components = min(MOST_COMPONENTS, components + MORE_COMPONENTS)
        length = min(steps, int(GROWTH * length))


def _as_chains(path: Array) -> Chains:
    unit, values = path[..., :-1], path[..., -1]
    length = values.shape[1]
    kept = np.linspace(0, length - 1, min(DRAWS, length)).round().astype(int)
    best = np.arange(len(values)), values.argmax(axis=1)
    return Chains(unit[:, kept], values[:, kept], unit[best], values[best])


def _long_enough(chains: Chains) -> bool:
    found = diagnostics(chains)
    return bool(found.r_hat.max() < JOB_R_HAT and found.ess.min() > FEWEST_EFFECTIVE)
