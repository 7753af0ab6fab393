# Elliott et al.'s question, whether starbursts need a top-heavy IMF, asked of galaxies at z = 4 to
# 12.5, on the built-in model.
seed: 1
simulator: {kind: builtin, disc_imf: chabrier}
snapshots: [3.5, 4, 5, 6, 7, 8, 9, 10, 11, 12.5]

parameters:
  imf_slope: [0.0, 1.35]
  nu_sf: [0.1, 4.0] # 1/Gyr
  stabledisk: [0.5, 1.2]
  tau_star_min_burst: {range: [0.005, 0.5], log: true} # Gyr
  vhotdisk: [10, 800] # km/s
  vhotburst: [10, 800] # km/s
  alphahot: [1.0, 4.0]
  alpha_reheat: [0.2, 3.0]
  fcloud: [0.2, 0.8]

datasets:
  uv: {file: bouwens2021_uvlf, z_range: [4, 8]}
  uv_jwst: {file: donnan2024_uvlf, z_range: [9, 13]}
  smf:
    file: weaver2023_smf
    z_range: [3.5, 7.5]
    x_range: [8.5, 11] # Above this the errors exceed the values.
    nuisance: {x_scatter: 0.2} # dex: the error of a mass, which lifts the massive end

variants:
  top_heavy:
    label: Top-heavy IMF in bursts
  universal:
    label: Universal IMF
    parameters: {imf_slope: null}
    overrides: {nmf: 1}

method:
  kind: emulate
  runs: 120
  likelihood: {least_discrepancy: 0.1} # dex: about how well the built-in model follows GALFORM
