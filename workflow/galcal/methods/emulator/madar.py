"""The network and training schedule of Madar, Baugh & Shi (2024), in Keras."""

from typing import Any

import keras
import numpy as np

from galcal.arrays import Array
from galcal.methods.emulator.networks import LEAK
from galcal.methods.runs import Evaluations

WIDTH, DEPTH, BATCH, PATIENCE = 512, 6, 32, 30
EPOCHS = 1000
ADAM_SHARE = 0.7


def build_madar(inputs: int, outputs: int) -> Any:
    layers = [keras.Input((inputs,))]
    for _ in range(DEPTH):
        layers += [keras.layers.Dense(WIDTH), keras.layers.LeakyReLU(LEAK)]
    return keras.Sequential([*layers, keras.layers.Dense(outputs)])


def fit_madar(
    training: Evaluations,
    validation: Evaluations,
    floor: Array,
    epochs: int | None,
    rng: np.random.Generator,
) -> dict[str, Array]:
    """AMSGrad, then RMSprop at a low rate. Each stops early and restores its best weights."""
    keras.utils.set_random_seed(int(rng.integers(2**31)))
    centre, spread = training.unit.mean(axis=0), training.unit.std(axis=0) + 1e-9

    def pairs(data: Evaluations) -> tuple[Array, Array]:
        masked = np.where(data.log_y > floor, data.log_y, np.nan)
        return ((data.unit - centre) / spread).astype(np.float32), masked.astype(np.float32)

    model = build_madar(training.unit.shape[1], len(floor))
    epochs = epochs or EPOCHS
    batches = -(-len(training.unit) // BATCH)
    loss: list[float] = []
    validation_loss: list[float] = []
    for optimiser, last_epoch in (
        (keras.optimizers.Adam(0.005, amsgrad=True), round(ADAM_SHARE * epochs)),
        (keras.optimizers.RMSprop(1e-5), epochs),
    ):
        if len(loss) == last_epoch:
            break
        model.compile(optimiser, _masked_error, jit_compile=True, steps_per_execution=batches)
        history = model.fit(
            *pairs(training),
            validation_data=pairs(validation),
            batch_size=BATCH,
            validation_batch_size=len(validation.unit),
            initial_epoch=len(loss),
            epochs=last_epoch,
            callbacks=[keras.callbacks.EarlyStopping(patience=PATIENCE, restore_best_weights=True)],
            verbose=0,
        ).history
        loss += history["loss"]
        validation_loss += history["val_loss"]
    arrays = {"centre": centre, "spread": spread}
    for index, values in enumerate(model.get_weights()):
        arrays[f"{('weights', 'bias')[index % 2]}_{index // 2}"] = values
    return arrays | {"loss": np.array(loss), "validation_loss": np.array(validation_loss)}


def _masked_error(true: Any, predicted: Any) -> Any:
    """The mean absolute error over bins that are not empty (NaN)."""
    ops = keras.ops
    filled = ops.cast(ops.isfinite(true), "float32")
    errors = ops.abs(predicted - ops.nan_to_num(true)) * filled
    return ops.sum(errors) / ops.maximum(ops.sum(filled), 1.0)
