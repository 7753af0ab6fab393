# Each folder holds a table as it was found, with invented numbers, and its right reading.
# An ambiguous one must first be `refused`, and then be read rightly with the keys of `remedy`.
bin-edges:
  keys: {file: smf.csv}
bounds-taken-for-errors:
  keys: {file: smf.dat, columns: {x: 1, y: 2, error_down: 3, error_up: 4}, units: {y: log}}
  refused: "errors: bounds"
  remedy: {units: {y: log, errors: bounds}}
cds-machine-readable:
  keys: {file: smf.mrt, columns: {x: logM, y: logPhi, error: e_logPhi}, units: {y: log}}
covariance-of-linear-y:
  keys: {file: lf.csv, covariance: covariance.dat}
  refused: "covariance_of: y"
  remedy: {covariance_of: y}
covariance-with-x-range:
  keys: {file: lf.csv, covariance: covariance.dat, x_range: [-22.5, -18.5]}
errors-taken-for-bounds:
  keys: {file: smf.dat, columns: {x: 1, y: 2, error_down: 3, error_up: 4}, units: {errors: bounds}}
  refused: "Remove `units.errors: bounds`"
  remedy: {units: {}}
first-row-dropped:
  keys: {file: counts.dat, columns: {x: 1, y: 2, error: 3}}
fixed-width-blank-cells:
  keys: {file: lf.dat, columns: {x: 1, y: 3, error: 4}}
fortran-exponent-table:
  keys: {file: lf.dat, x_range: [-23.5, -17.5]}
fraction-in-per-cent:
  keys: {file: early.csv, statistic: early_fraction_k}
  refused: "y_scale: 0.01"
  remedy: {units: {y_scale: 0.01}}
header-x-y-dy:
  keys: {file: lf.csv}
infinite-errors:
  keys: {file: smf.csv, units: {y: log}}
ipac-table:
  keys: {file: lf.tbl, columns: {x: M_K, y: phi, error: e_phi}}
latex-cells:
  keys: {file: smf.txt, units: {y: log}}
log-padded-with-zero:
  keys: {file: lf.dat, columns: {x: 1, y: 2, error: 3}, units: {y: log}}
masses-in-h-squared:
  keys: {file: smf.dat, statistic: stellar_mf}
  refused: "x_h_power: -2"
  remedy: {units: {x_h_power: -2}}
numeric-header:
  keys: {file: dndz.csv}
padded-with-minus-99:
  keys: {file: smf.dat, columns: {x: 1, y: 2, error: 3}, units: {y: log}}
plus-minus-cells:
  keys: {file: lf.csv}
prose-lines:
  keys: {file: lf.txt, columns: {x: 1, y: 2, error: 3}}
ruler-row:
  keys: {file: lf.txt, columns: {x: M_K, y: phi, error: e_phi}}
units-row:
  keys: {file: lf.csv, columns: {x: M_K, y: phi, error: e_phi}}
upper-limits-with-sign:
  keys: {file: lf.csv}
upper-limits-zero-error:
  keys: {file: lf.dat}
  refused: "line 3: .*zero_error: upper_limit.*line 4"
  remedy: {zero_error: upper_limit}
vizier-tsv:
  keys: {file: lf.tsv, columns: {x: M_K, y: phi, error: e_phi}}
