"""Train a residual network in TensorFlow, a whole epoch in each compiled call."""

from typing import Any

import numpy as np
import tensorflow as tf

from galcal.arrays import Array
from galcal.emulator.networks import features
from galcal.statistics.evaluations import Evaluations
from galcal.study.space import Space

WIDTH, BLOCKS, ERROR_WIDTH, BATCH = 96, 3, 32, 64
RATE, DECAY = 4e-3, 0.05
EPOCHS = 200


def fit_residual(
    training: Evaluations,
    validation: Evaluations,
    space: Space,
    floor: Array,
    epochs: int | None,
    rng: np.random.Generator,
) -> dict[str, Array]:
    epochs = epochs or EPOCHS
    offset = np.where(space.log | (space.low < 0), 1, space.low / (space.high - space.low))
    offset = offset.clip(0.01, 1)
    inputs = features(training.unit, offset)
    centre, spread = inputs.mean(axis=0), inputs.std(axis=0) + 1e-9
    level = training.log_y.mean(axis=0)
    x, y, x_check, y_check = (
        tf.constant(values, tf.float32)
        for data in (training, validation)
        for values in ((features(data.unit, offset) - centre) / spread, data.log_y - level)
    )
    lowest = tf.constant(floor - level, tf.float32)
    shapes = [(len(centre), WIDTH), *[(WIDTH, WIDTH)] * (2 * BLOCKS), (WIDTH, len(floor))]
    shapes += [(WIDTH, ERROR_WIDTH), (ERROR_WIDTH, len(floor))]
    start = []
    for i, shape in enumerate(shapes):
        gain = 1 if (i % 2 and i <= 2 * BLOCKS) or i == 0 else 0.2
        start += [rng.normal(0, gain / np.sqrt(shape[0]), shape), np.zeros(shape[1])]
    weights = [tf.Variable(values, dtype=tf.float32) for values in start]
    moments = [[tf.Variable(tf.zeros_like(w)) for _ in range(2)] for w in weights]

    def losses(x: Any, y: Any) -> tuple[Any, Any]:
        def dense(h: Any, i: int) -> Any:
            return h @ weights[2 * i] + weights[2 * i + 1]

        h = dense(x, 0)
        for block in range(BLOCKS):
            h += dense(tf.nn.silu(dense(h, 2 * block + 1)), 2 * block + 2)
        mean = dense(h, 2 * BLOCKS + 1)
        log_error = dense(tf.nn.silu(dense(tf.stop_gradient(h), 2 * BLOCKS + 2)), 2 * BLOCKS + 3)
        miss = tf.abs(tf.where(y > lowest, mean, tf.maximum(mean, lowest)) - y)
        fit = tf.stop_gradient(miss + 1e-3) * tf.exp(-log_error) + log_error
        return tf.reduce_mean(miss), tf.reduce_mean(fit)

    @tf.function(jit_compile=True)
    def epoch(batches: Any, rate: Any) -> tuple[Any, Any]:
        total = 0.0
        for rows in batches:
            with tf.GradientTape() as tape:
                miss, fit = losses(tf.gather(x, rows), tf.gather(y, rows))
                loss = miss + fit
            for w, g, (m, v) in zip(weights, tape.gradient(loss, weights), moments, strict=True):
                m.assign(0.9 * m + 0.1 * g)
                v.assign(0.99 * v + 0.01 * g * g)
                w.assign_sub(rate * (m / (tf.sqrt(v) + 1e-8) + DECAY * w))
            total += miss
        return total / len(batches), losses(x_check, y_check)[0]

    runs = len(inputs)
    batch = min(BATCH, runs)
    curves, best = [], start
    for index in range(epochs):
        rows = rng.permutation(runs)[: runs // batch * batch].reshape(-1, batch)
        rate = RATE * min((index + 1) / 3, 0.5 + 0.5 * np.cos(np.pi * index / epochs))
        curves.append([float(value) for value in epoch(rows, np.float32(rate))])
        if curves[-1][1] <= min(check for _, check in curves):
            best = [w.numpy() for w in weights]
    arrays = {"offset": offset, "centre": centre, "spread": spread}
    for i in range(len(shapes)):
        prefix, n = ("", i) if i < 2 * BLOCKS + 2 else ("error_", i - 2 * BLOCKS - 2)
        arrays[f"{prefix}weights_{n}"], arrays[f"{prefix}bias_{n}"] = best[2 * i : 2 * i + 2]
    arrays[f"bias_{2 * BLOCKS + 1}"] += level.astype(np.float32)
    loss, validation_loss = np.array(curves).T
    return arrays | {"loss": loss, "validation_loss": validation_loss}
