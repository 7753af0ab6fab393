# Elliott et al.'s question, whether starbursts need a top-heavy IMF, answered by the evidence of
# the built-in model. `smg-optimise` finds the best fits alone, as they did, in less time.
seed: 1
simulator: {kind: builtin, disc_imf: chabrier}
snapshots: [0.0, 0.51, 1.01, 1.5, 2.0, 2.51, 2.99, 3.47, 4.01, 5.02, 6.01]

parameters:
  nu_sf: [0.1, 4.0] # 1/Gyr
  fellip: [0.2, 0.5]
  fburst: [0.01, 0.3]
  stabledisk: [0.5, 1.2]
  tau_star_min_burst: [0.01, 0.5] # Gyr. The printed range excludes the paper's own best fits.
  imf_slope: [0.0, 1.35]
  vhotdisk: [10, 800] # km/s
  vhotburst: [10, 800] # km/s
  alphahot: [1.0, 4.0]
  alpha_reheat: [0.2, 3.0]
  F_SMBH: [0.001, 0.05]
  alpha_cool: [0.2, 4.0]
  fcloud: [0.2, 0.8]
  tesc: [0.0001, 0.01] # Gyr
  beta2_burst: [1.5, 2.0]

datasets:
  k_lf: {file: kochanek2001_lf_k}
  smg_counts: {file: stach2018_knudsen2008_counts_870}
  smg_dndz: {file: dudzeviciute2020_dndz_4mjy, flux_limit: 4, z_range: [0.8, 6]}

objective: {scale: range}

variants:
  dual:
    label: Dual IMF
  universal:
    label: Universal IMF
    parameters: {imf_slope: null}
    overrides: {nmf: 1}
  universal_k:
    label: Universal IMF, K band × 3
    parameters: {imf_slope: null}
    overrides: {nmf: 1}
    weights: {k_lf: 3}

comparisons:
  wardlow_dndz: {statistic: smg_dndz, file: wardlow2011_dndz_4mjy, flux_limit: 4}
  dunne_850: {statistic: lf_850, file: dunne2000_lf_850}
  vlahakis_850: {statistic: lf_850, file: vlahakis2005_lf_850}
  r_lf: {file: driver2012_lf_r}
  early_sizes: {file: shen2003_early_sizes}
  late_sizes: {file: shen2003_late_sizes}
  zwaan_hi: {statistic: hi_mf, file: zwaan2005_hi_mf}
  martin_hi: {statistic: hi_mf, file: martin2010_hi_mf}
  early_fraction_mass: {file: driver2022_early_fraction}
  tully_fisher: {file: pizagno2007_tully_fisher}
  bh_bulge: {file: haring2004_bh_bulge}
  stellar_metallicity: {file: gallazzi2005_stellar_metallicity}

method:
  kind: emulate
  runs: 120
  likelihood: {least_discrepancy: 0.1} # dex: about how well the built-in model follows GALFORM
