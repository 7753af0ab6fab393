"""21cmFAST's UV luminosity functions: uvlf.py CONFIG.yml REDSHIFT,REDSHIFT,..."""

import sys
from pathlib import Path

import numpy as np
import py21cmfast
import yaml

config = yaml.safe_load(Path(sys.argv[1]).read_text())
redshifts = [float(z) for z in sys.argv[2].split(",")]
magnitudes, _, log_phi = py21cmfast.compute_luminosity_function(redshifts=redshifts, **config)

# galcal's `uv_lf` is in M - 5 log h and h^3 Mpc^-3 mag^-1. NaN marks a negligible density.
h = config["cosmo_params"]["hlittle"]
for z, x, y in zip(redshifts, magnitudes - 5 * np.log10(h), 10**log_phi / h**3, strict=True):
    rows = [f"uv_lf,{a},{b}\n" for a, b in zip(x, np.nan_to_num(y), strict=True)]
    Path(f"uvlf_z{z:g}.csv").write_text("dataset,x,y\n" + "".join(rows))
