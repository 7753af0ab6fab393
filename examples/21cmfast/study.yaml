# 21cmFAST's galaxies against Hubble's UV luminosity functions at z = 6 to 10. See README.md.
name: 21cmfast

simulator:
  kind: command
  label: 21cmFAST
  command: .env/bin/python uvlf.py {parameters} {redshifts}
  template: config.yml
  output: uvlf_z{redshift:g}.csv
  fiducial: {F_STAR10: -1.3, ALPHA_STAR: 0.5, M_TURN: 8.7, t_STAR: 0.5}

parameters:
  F_STAR10: [-2.5, -0.5] # log10 of the share of baryons in stars, in a halo of 1e10 Msun
  ALPHA_STAR: [0.1, 1.0] # its slope with halo mass
  M_TURN: [8.0, 10.0] # log10 of the halo mass, in Msun, below which galaxies become rare
  t_STAR: 0.5 # only F_STAR10 over this timescale shapes the light, so it is held fixed

datasets:
  # The model has no dust, so only galaxies fainter than M = -20 are fitted.
  uv_lf: {file: bouwens2021_uvlf, z_range: [5.5, 10.5], x_range: [-19.25, -15]}

method:
  runs: 80
  likelihood: {kind: gaussian}
