"""The covariance of a data set's points, from the matrix that its authors give."""

import numpy as np

from galcal.arrays import Array
from galcal.errors import InputError
from galcal.problem.data.dataset import Dataset
from galcal.tabular import read_table

_PLAUSIBLE_DEX = (0.003, 1.0)
"""Typical errors outside this range betray a covariance of y that was taken for one of log y."""


def read_covariance(dataset: Dataset, x: Array, measured: Array, kept: Array) -> Array:
    """The matrix of the rows `kept`, in that order and in the file's own unit.

    `x` and `measured` have an entry for every row of the table.
    """
    path = dataset.covariance
    assert path
    table = read_table(path)
    matrix = np.array([table.numbers(column + 1) for column in range(table.width)]).T
    if len(matrix) == table.width + 1:  # The first row names the columns by their x.
        matrix = matrix[1:]
    elif table.header and table.header[0] == "" and len(matrix) == table.width - 1:
        matrix = matrix[:, 1:]
    choices = (np.sort(kept), np.flatnonzero(measured), np.arange(len(x)))
    rows = next((rows for rows in choices if matrix.shape == (len(rows), len(rows))), None)
    if rows is None:
        raise InputError(
            f"{path} is {matrix.shape[0]} by {matrix.shape[1]}, for {len(kept)} points from a "
            f"table of {len(x)} rows."
        )
    ascending = rows[np.argsort(x[rows], kind="stable")]
    is_documented = len(rows) == len(kept) and dataset.covariance_of is None
    if not (dataset.covariance_order or is_documented or np.array_equal(rows, ascending)):
        raise InputError(
            f"{dataset.file} is not in ascending x, so say what order {path.name} follows: "
            "`covariance_order: table` or `ascending`."
        )
    order = (rows if dataset.covariance_order == "table" else ascending).tolist()
    chosen = [order.index(row) for row in kept]
    matrix = matrix[np.ix_(chosen, chosen)]
    with np.errstate(all="ignore"):
        sigma = np.sqrt(np.diag(matrix))
        correlation = matrix / np.outer(sigma, sigma)
    is_symmetric = np.allclose(correlation, correlation.T, atol=1e-4)
    if not is_symmetric or np.linalg.eigvalsh(correlation).min() <= 0:
        raise InputError(f"{path} is not a symmetric, positive definite matrix.")
    return np.asarray(matrix)


def check_is_of_log_y(dataset: Dataset, matrix: Array, y: Array) -> None:
    """For a study that does not say what the matrix is of. `y` is linear, in the table's unit."""
    sigma = np.sqrt(np.diag(matrix))
    typical, (least, most) = np.median(sigma), _PLAUSIBLE_DEX
    follows_y = np.ptp(np.log10(sigma)) > 1 + np.ptp(np.log10(sigma / y))
    if follows_y or not least < typical < most:
        raise InputError(
            f"{dataset.covariance}: as a covariance of log10 y it gives implausible errors, from "
            f"{sigma.min():.2g} to {sigma.max():.2g} dex. Say `covariance_of: y` or `log_y`; a "
            "matrix of correlations is neither."
        )
