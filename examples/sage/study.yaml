# SAGE (Croton et al. 2016) on the mini-Millennium trees.
# UNTESTED with SAGE itself: the layout follows the source of sage-home/sage-model, and galcal's
# tests run this study on mock files of that layout.
#
# Put `sage`, built with HDF5, on your PATH. Make `trees`, beside this file, a link to the folder
# that holds trees_063.0 to .7 and millennium.a_list. Then run `galcal check --first-run`.
name: sage

simulator:
  kind: command
  label: SAGE
  command: sage {parameters}
  template: sage.par
  links: [trees]
  redshift_list: trees/millennium.a_list
  output: model_*.hdf5 # one for each MPI task; model.hdf5 only links to them
  catalogue:
    group: Snap_{snapshot}
    volume: 244140.625 # 62.5^3
    h: 0.73
    omega_m: 0.25
    columns:
      stellar_mass: {column: StellarMass, factor: 1e10}
      bulge_mass: {column: BulgeMass, factor: 1e10}
      bh_mass: {column: BlackHoleMass, factor: 1e10}
      halo_mass: {column: CentralMvir, factor: 1e10}
      sfr: {column: [SfrDisk, SfrBulge], h_power: 0} # Msun/yr
      bulge_fraction: {column: BulgeMass, over: StellarMass} # of mass: SAGE makes no light
      stellar_metallicity: {column: MetalsStellarMass, over: StellarMass}
  fiducial: {sf_efficiency: 0.05, reheating: 3.0, ejection: 0.3, radio_mode: 0.08}

parameters:
  sf_efficiency: {range: [0.01, 0.2], log: true}
  reheating: [1.0, 6.0]
  ejection: [0.1, 1.0]
  radio_mode: {range: [0.01, 0.5], log: true}

datasets:
  smf: {file: baldry2012_smf, x_range: [8.8, 11.3]}
  smf_z1: {file: weaver2023_smf, redshift: 1.0, x_range: [9.0, 11.2]}

method: {runs: 150}
