import numpy as np
import tensorflow as tf

from galcal.emulator.soap import Soap


def test_rotating_solves_a_problem_too_ill_conditioned_for_adam():
    rng = np.random.default_rng(0)
    rotation = np.linalg.qr(rng.normal(size=(6, 6)))[0]
    curvature = rotation * np.logspace(0, -4, 6) @ rotation.T
    solution = rng.normal(size=(6, 1))

    def distance_left(rotate):
        variable = tf.Variable(tf.zeros((6, 1)))
        optimiser = Soap(variable, decay=0)
        update, rebase = tf.function(optimiser.update), tf.function(optimiser.rebase)
        for step in np.arange(1, 400, dtype=np.float32):
            gradient = (curvature @ (variable.numpy() - solution)).astype(np.float32)
            update(gradient, 0.1 * (1 - step / 400), step)
            if rotate and step % 10 == 0:
                rebase()
        return np.abs(variable.numpy() - solution).max()

    assert distance_left(rotate=True) < 0.1 * distance_left(rotate=False)
