"""How much a cheap version of the model knows about the full one."""

import numpy as np

from galcal.methods.emulator.gp_kernel import CHEAP, at_fidelity, covariance
from galcal.methods.emulator.gp_runs import Sample
from galcal.methods.emulator.gp_training import condition
from galcal.methods.emulator.gp_views import View


def explained_share(sample: Sample, view: View) -> float:
    """The squared correlation of the good full runs with what the cheap runs alone predict there,
    less what chance would give, and averaged over the bins that vary."""
    kernels, near = view.fitted.kernels, sample.near
    cheap = condition(kernels, view.training.take(sample.cheap))
    features = kernels.features(at_fidelity(sample.unit[sample.full, :-1], CHEAP))
    k, _ = covariance(features, cheap.features, kernels.trends[:, None, None])
    guess = np.hstack(
        [k[g] @ cheap.weights[:, bins] for g, bins in enumerate(view.training.groups)]
    )
    full = view.training.latent[sample.full]
    guess = np.maximum(guess, full.min(axis=0))
    varies = np.ptp(full, axis=0) > 0
    if not varies.any():
        return 0.0
    x, y = (values[:, varies] - near @ values[:, varies] for values in (guess, full))
    share = np.mean((near @ (x * y)) ** 2 / (near @ x**2 * (near @ y**2) + 1e-300))
    chance = near @ near / (1 - near @ near)
    return float(np.clip((share - chance) / (1 - chance), 0, 1)) if chance < 1 else 0.0
