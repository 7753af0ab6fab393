"""The SOAP optimiser: Adam in the eigenbasis of each weight matrix's gradient covariance."""

from typing import Any

import tensorflow as tf

MOMENTUM, MEMORY, BASIS_MEMORY = 0.9, 0.99, 0.95
LARGEST_BASIS = 200
"""Larger sides of a matrix are left unrotated, since the cost grows as the cube."""


class Soap:
    """The state of one variable. For a vector this is AdamW."""

    def __init__(self, variable: Any, *, decay: float) -> None:
        self.variable, self.decay = variable, decay
        self.first, self.second = (tf.Variable(tf.zeros_like(variable)) for _ in range(2))
        rotate = variable.shape.rank == 2
        sides = {axis: n for axis, n in enumerate(variable.shape) if rotate and n <= LARGEST_BASIS}
        self.covariances = {axis: tf.Variable(tf.zeros((n, n))) for axis, n in sides.items()}
        self.bases = {axis: tf.Variable(tf.eye(n)) for axis, n in sides.items()}

    def update(self, gradient: Any, rate: Any, step: Any) -> None:
        """`step` counts from one."""
        for axis, covariance in self.covariances.items():
            outer = tf.matmul(gradient, gradient, transpose_a=axis == 1, transpose_b=axis == 0)
            covariance.assign(BASIS_MEMORY * covariance + outer)
        for axis, basis in self.bases.items():
            gradient = _along(axis, tf.transpose(basis), gradient)
        self.first.assign(MOMENTUM * self.first + (1 - MOMENTUM) * gradient)
        self.second.assign(MEMORY * self.second + (1 - MEMORY) * gradient**2)
        change = self.first / (tf.sqrt(self.second / (1 - MEMORY**step)) + 1e-9)
        for axis, basis in self.bases.items():
            change = _along(axis, basis, change)
        self.variable.assign_sub(rate * (change + self.decay * self.variable))

    def rebase(self) -> None:
        """Find the eigenbases anew, and carry the moments over to them."""
        for axis, basis in self.bases.items():
            new = tf.linalg.eigh(tf.cast(self.covariances[axis], tf.float64))[1]
            new = tf.cast(new, tf.float32)
            turn = tf.matmul(new, basis, transpose_a=True)
            self.first.assign(_along(axis, turn, self.first))
            self.second.assign(_along(axis, turn**2, self.second))
            basis.assign(new)


def _along(axis: int, operator: Any, matrix: Any) -> Any:
    return tf.matmul(matrix, operator, transpose_b=True) if axis else tf.matmul(operator, matrix)
