# Shark (Lagos et al. 2018) on four of the 64 subvolumes of mini-SURFS.
# UNTESTED with Shark itself: the layout follows the manual and source of ICRAR/shark, and galcal's
# tests run this study on mock files of that layout.
#
# Put `shark` on your PATH, and copy its sample.cfg here. Make `trees`, beside this file, a link to
# the folder that holds tree_199.*.hdf5 and redshifts.txt. Then run `galcal check --first-run`.
name: shark

simulator:
  kind: command
  label: Shark
  command: shark sample.cfg {parameters} # the later file wins
  template: changes.cfg
  links: [trees]
  redshift_list: trees/redshifts.txt
  subvolumes: 4
  cheap: {subvolumes: 1}
  output: mini-SURFS/galcal/{snapshot}/{subvolume}/galaxies.hdf5
  catalogue:
    group: galaxies
    redshift: /run_info/redshift
    volume: 144703.125 # 210^3 / 64
    h: 0.6751
    omega_m: 0.3121
    columns:
      stellar_mass: [mstars_disk, mstars_bulge]
      bulge_mass: mstars_bulge
      bh_mass: m_bh
      halo_mass: mvir_hosthalo
      sfr: {column: [sfr_disk, sfr_burst], factor: 1e-9} # from Msun/h/Gyr
      hi_mass: {column: [matom_disk, matom_bulge], factor: 0.74, h_power: -1} # less helium
      bulge_fraction: {column: mstars_bulge, over: [mstars_disk, mstars_bulge]} # of mass
      disc_radius: {column: rstar_disk, factor: 1e3, redshift_power: -1, unit: kpc/h}
  fiducial: {v_sn: 110, beta_disk: 4.5, nu_sf: 1.0, kappa_agn: 0.002}

parameters:
  v_sn: [50, 250]
  beta_disk: [2.0, 5.0]
  nu_sf: [0.25, 1.7]
  kappa_agn: {range: [1e-4, 1e-1], log: true}

datasets:
  smf: {file: baldry2012_smf, x_range: [8.3, 11.3]}
  hi_mf: {file: zwaan2005_hi_mf, x_range: [8.5, 10.5]}
  smf_z1: {file: weaver2023_smf, redshift: 1.0, x_range: [9.0, 11.2]}

method: {runs: 150}
