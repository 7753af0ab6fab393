from collections import namedtuple

from galcal.store.imports import read_import_parameters, stream_import

ImportedRun = namedtuple("ImportedRun", "name parameters curves")


def read_import(path):
    runs, names, values = read_import_parameters(path)
    return [
        ImportedRun(run, dict(zip(names, row, strict=True)), curves)
        for run, row, curves in zip(runs, values.tolist(), stream_import(path), strict=True)
    ]
