# The calibration of Madar et al. (2024) at laptop size, on the built-in model.
seed: 1
simulator: {kind: builtin}
snapshots: [0.0, 0.89586, 1.14442, 1.60423] # All that the fitted data need

parameters:
  alpha_reheat: [0.2, 3.0]
  vhotdisk: [10, 800] # km/s
  vhotburst: [10, 800] # km/s
  alphahot: [1.0, 4.0]
  alpha_cool: [0.0, 4.0]
  nu_sf: [0.1, 4.0] # 1/Gyr
  stabledisk: [0.5, 1.2]
  fellip: [0.2, 0.5]
  fburst: [0.01, 0.3]
  F_SMBH: [0.001, 0.05]
  tau_star_min_burst: [0.01, 0.2] # Gyr

datasets:
  halpha_dndz:
    file: pozzetti2016_halpha_dndz # A substitute. Put the path of the Bagley et al. table here.
    flux_limit: 2.0e-16
    weight: 4
  k_lf: {file: driver2012_lf_k, weight: 1}
  r_lf: {file: driver2012_lf_r, weight: 1}

objective: {divide_by: datasets}

comparisons:
  halpha_counts: {file: pozzetti2016_halpha_counts, z_range: [0.9, 1.6]}

surveys:
  Euclid:
    flux_limit: 2.0e-16
    z_range: [0.9, 1.8]
    published: [2962, 4331]
    published_by: Madar et al. 2024 (GALFORM)
  Roman:
    flux_limit: 1.0e-16
    z_range: [1.0, 2.0]
    published: [6786, 10322]
    published_by: Madar et al. 2024 (GALFORM)
forecast_snapshots: [0.69207, 1.00678, 1.8361, 2.00203]

method:
  kind: emulate
  runs: 240 # In full runs' worth. Most of the exploring is done at low resolution.
  likelihood: {least_discrepancy: 0.1} # dex: about how well the built-in model follows GALFORM
