"""Load data sets as a study would."""

from galcal.problem.data.dataset import Dataset
from galcal.problem.data.observations import load_observations


def load_all(file, statistic=None, *, defined=None, h=None, curves=True, **keys):
    dataset = Dataset(file=file, statistic=statistic, **keys)
    return load_observations("data", dataset, defined or {}, curves=curves, h=h)


def load_one(file, statistic=None, **keys):
    (data,) = load_all(file, statistic, **keys).values()
    return data
