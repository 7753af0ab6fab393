"""Train a residual network in TensorFlow, a whole epoch in each compiled call."""

from typing import Any

import numpy as np
import tensorflow as tf

from galcal.arrays import Array
from galcal.methods.emulator.networks import ERROR_LAYERS, features
from galcal.methods.emulator.soap import Soap
from galcal.methods.runs import Evaluations
from galcal.problem.space import Space

BLOCKS, WIDTH, MOST_WIDTH, ERROR_WIDTH = 5, 48, 128, 32
EPOCHS, RATE, DECAY, WARM_UP = 250, 0.02, 0.15, 0.03
PATIENCE = 0.4
"""Stop after this share of the epochs without a better validation loss."""
ROUNDING = 0.02
"""The loss is quadratic within this many dex, and absolute beyond."""
REBASE_STEPS = 60


def fit_residual(
    training: Evaluations,
    validation: Evaluations,
    space: Space,
    floor: Array,
    epochs: int | None,
    rng: np.random.Generator,
) -> dict[str, Array]:
    """The arrays of a `ResidualNetwork`, from the epoch of least validation loss."""
    epochs = epochs or EPOCHS
    offset = _log_offsets(space)
    inputs = features(training.unit, offset)
    centre, spread = inputs.mean(axis=0), inputs.std(axis=0) + 1e-9
    x, y, x_check, y_check = (
        tf.constant(values, tf.float32)
        for data in (training, validation)
        for values in ((features(data.unit, offset) - centre) / spread, data.log_y)
    )
    lowest = tf.constant(floor, tf.float32)
    start = _first_weights(len(centre), training.log_y.mean(axis=0), rng)
    weights = {name: tf.Variable(values) for name, values in start.items()}
    optimisers = [
        Soap(variable, decay=DECAY if variable.shape.rank == 2 else 0)
        for variable in weights.values()
    ]

    @tf.function(jit_compile=True)
    def run_epoch(batches: Any, rates: Any, steps: Any, x: Any, y: Any) -> tuple[Any, Any]:
        total = 0.0
        for index in tf.range(len(batches)):
            rows = batches[index]
            with tf.GradientTape() as tape:
                miss, loss = _losses(weights, tf.gather(x, rows), tf.gather(y, rows), lowest)
            gradients, _ = tf.clip_by_global_norm(tape.gradient(loss, [*weights.values()]), 1.0)
            for optimiser, gradient in zip(optimisers, gradients, strict=True):
                optimiser.update(gradient, rates[index], steps[index])
            total += miss
        return total / len(batches), _losses(weights, x_check, y_check, lowest)[0]

    @tf.function(autograph=False)
    def rebase() -> None:
        for optimiser in optimisers:
            optimiser.rebase()

    runs = len(inputs)
    batch = min(runs, int(np.clip(runs // 20, 32, 256)))
    steps = np.arange(1, epochs * (runs // batch) + 1, dtype=np.float32).reshape(epochs, -1)
    done = steps / (steps.size + 1)
    rates = RATE * np.minimum(done / WARM_UP, 1 - done)
    curves, best, best_loss, best_epoch = [], start, np.inf, 0
    for epoch in range(epochs):
        batches = rng.permutation(runs)[: runs // batch * batch].reshape(-1, batch)
        curves.append([float(v) for v in run_epoch(batches, rates[epoch], steps[epoch], x, y)])
        if epoch < 10 or epoch % -(-REBASE_STEPS // len(batches)) == 0:
            rebase()
        if curves[-1][1] < best_loss:
            best = {name: variable.numpy() for name, variable in weights.items()}
            best_loss, best_epoch = curves[-1][1], epoch
        elif epoch - best_epoch > PATIENCE * epochs:
            break
    loss, validation_loss = np.array(curves).T
    scaling = {"offset": offset, "centre": centre, "spread": spread}
    return best | scaling | {"loss": loss, "validation_loss": validation_loss}


def _log_offsets(space: Space) -> Array:
    """With these, log(unit + offset) is the logarithm of a positive parameter of wide range."""
    offset = np.where(space.log | (space.low < 0), 1, space.low / (space.high - space.low))
    return offset.clip(0.01, 1)


def _first_weights(inputs: int, level: Array, rng: np.random.Generator) -> dict[str, Array]:
    """Random weights that predict about `level` (bins,), with an error of about 0.1 dex."""
    bins = len(level)
    width = int(np.clip(16 * (max(1.5 * inputs, bins / 6) // 16), WIDTH, MOST_WIDTH))
    layers = [(inputs, width, 0.5), *[(width, 2 * width, 1), (width, width, 0.3)] * BLOCKS]
    layers += [(width, bins, 0.3), (width, ERROR_WIDTH, 1), (ERROR_WIDTH, bins, 0.1)]
    names = [*map(str, range(2 * BLOCKS + 2)), *ERROR_LAYERS]
    weights = {}
    for name, (rows, columns, gain) in zip(names, layers, strict=True):
        weights[f"weights_{name}"] = rng.normal(0, gain / np.sqrt(rows), (rows, columns))
        weights[f"bias_{name}"] = np.zeros(columns)
    weights[f"bias_{2 * BLOCKS + 1}"] += level
    weights[f"bias_{ERROR_LAYERS[-1]}"] -= 2
    return {name: values.astype(np.float32) for name, values in weights.items()}


def _losses(weights: dict[str, Any], x: Any, y: Any, floor: Any) -> tuple[Any, Any]:
    """The mean absolute error in dex, and the loss to descend."""

    def dense(inputs: Any, name: int | str) -> Any:
        return inputs @ weights[f"weights_{name}"] + weights[f"bias_{name}"]

    hidden = dense(x, 0)
    for block in range(BLOCKS):
        gate, value = tf.split(dense(hidden, 2 * block + 1), 2, axis=1)
        hidden += dense(tf.nn.silu(gate) * value, 2 * block + 2)
    mean = dense(hidden, 2 * BLOCKS + 1)
    log_error = dense(tf.nn.silu(dense(tf.stop_gradient(hidden), ERROR_LAYERS[0])), ERROR_LAYERS[1])
    log_error = tf.clip_by_value(log_error, -20, 20)
    # An empty bin is an upper limit: any prediction below its floor is right.
    miss = tf.abs(tf.where(y > floor, mean, tf.maximum(mean, floor)) - y)
    # Values that the error head finds noisy count for less.
    trust = tf.stop_gradient(tf.math.rsqrt(tf.exp(log_error) + ROUNDING))
    fit = tf.reduce_sum(trust * tf.sqrt(miss**2 + ROUNDING**2)) / tf.reduce_sum(trust)
    laplace = tf.reduce_mean(tf.stop_gradient(miss + 1e-3) * tf.exp(-log_error) + log_error)
    return tf.reduce_mean(miss), fit + laplace
