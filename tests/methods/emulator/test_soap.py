import numpy as np
import tensorflow as tf
from scipy.stats import ortho_group

from galcal.methods.emulator.soap import Soap

GRADIENTS = np.random.default_rng(0).normal(size=(12, 5, 3))


def change_after(gradients):
    """Learn the bases from the first half, then descend from rest along the second."""
    variable = tf.Variable(tf.zeros((5, 3)))
    optimiser = Soap(variable, decay=0.1)
    for gradient in gradients[:6].astype(np.float32):
        optimiser.update(gradient, 0.0, 1.0)
    optimiser.rebase()
    for moment in (optimiser.first, optimiser.second):
        moment.assign(tf.zeros_like(moment))
    for step, gradient in enumerate(gradients[6:].astype(np.float32), 1):
        optimiser.update(gradient, 1.0, float(step))
    return variable.numpy()


def test_unlike_adam_its_steps_turn_with_the_problem_and_go_downhill():
    left, right = ortho_group.rvs(5, random_state=1), ortho_group.rvs(3, random_state=2)
    change = change_after(GRADIENTS)
    turned = change_after(left @ GRADIENTS @ right)
    np.testing.assert_allclose(turned, left @ change @ right, atol=1e-3)
    assert np.vdot(change, GRADIENTS[6:].sum(axis=0)) < 0
