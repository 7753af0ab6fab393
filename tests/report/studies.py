"""Small studies of Python functions that take the report's less usual paths."""

import numpy as np

import galcal

X = np.linspace(8, 11, 7)
ODD = 'Ω_m Λ M☉ σ₈ ≥ µm Å é "q" ± ° </script><img src=x onerror="injected=1"> $\\bad{$ 星'
SHORT_CHAINS = {"kind": "metropolis", "jobs": 1, "chains": 8, "steps": 400}
TRUTH = {"rate": 1e-9, "slope": -0.5, "steps": 3}


def curves(p):
    if p["slope"] > 0.7:
        raise ValueError("the solver diverged")
    level = np.log10(p["rate"]) + 7 + 0.05 * p["steps"]
    return {
        "smf": (X, 10 ** (level + p["slope"] * (X - 9) - 0.1 * (X - 9) ** 2)),
        "colour": (X, p["slope"] * (X - 9.5) + 0.1 * p["steps"]),
    }


def mixed(folder):
    """A log parameter, a whole one, a prior, failed runs, nuisance, limits and linear data."""
    smf, colour = (y for _, y in curves(TRUTH).values())
    smf[-1] *= 3
    tables = {"smf": [X, smf, 0.15 * smf, X[-1] == X], "colour": [X, colour, 0.05 + 0 * X]}
    for name, columns in tables.items():
        header = ",".join(["x", "y", "error", "limit"][: len(columns)])
        np.savetxt(
            folder / f"{name}.csv", np.transpose(columns), "%g", ",", header=header, comments=""
        )
    columns = {"x": "x", "y": "y", "error": "error"}
    study = {
        "name": "mixed",
        "simulator": {"label": ODD, "fiducial": {"rate": 3e-9, "slope": 0.4, "steps": 9}},
        "parameters": {
            "rate": {"range": [2e-10, 4e-9], "log": True, "label": ODD},
            "slope": {"range": [-1, 1], "prior": {"normal": [0, 1]}},
            "steps": {"range": [1, 6], "integer": True},
        },
        "datasets": {
            "smf": {
                "file": str(folder / "smf.csv"),
                "columns": columns | {"upper_limit": "limit"},
                "nuisance": {
                    "x_offset": {"normal": [0, 0.05]},
                    "y_offset": 0.02,
                    "x_scatter": [0, 0.2],
                },
                "x_label": "log stellar mass",
                "y_label": "number density",
                "y_unit": "Mpc⁻³",
                "label": ODD,
            },
            "colour": {"file": str(folder / "colour.csv"), "columns": columns, "compare": "linear"},
        },
        "method": {"runs": 80, "waves": False, "holdout": 10, "verify": 8, "sampler": SHORT_CHAINS},
        "figures": {"dpi": 60},
    }
    return galcal.calibrate(study, curves, folder / "results", progress=False)


def line(folder, method, **further):
    """log10 y = level + tilt x, fitted to two data sets that want levels of 1 and 1.4."""
    x = np.arange(4.0) - 1.5
    for name, level in {"a": 1, "b": 1.4}.items():
        np.savetxt(folder / f"{name}.csv", np.c_[x, 10**level + 0 * x], delimiter=",")
    study = {
        "name": "line",
        "parameters": {"level": [0, 2], "tilt": 0.0},
        "datasets": {
            "a": {"file": str(folder / "a.csv"), "weight": 2, "error_dex": 0.1},
            "b": {"file": str(folder / "b.csv"), "error_dex": 0.1},
        },
        "method": method,
        "figures": {"dpi": 60},
    }

    def model(p):
        return dict.fromkeys("ab", (x, 10 ** (p["level"] + p["tilt"] * x)))

    return galcal.calibrate(study | further, model, folder / "results", progress=False)
