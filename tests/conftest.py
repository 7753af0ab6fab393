import os

# The workers already fill the cores, and idle BLAS threads would spin.
for name in ("OMP", "OPENBLAS"):
    os.environ[f"{name}_NUM_THREADS"] = "1"


def pytest_collection_modifyitems(items):
    """The longest tests first, so that no worker ends alone."""
    items.sort(key=lambda item: not item.nodeid.startswith("tests/workflow"))
