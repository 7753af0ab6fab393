# Galacticus (Benson 2012) on its own Monte Carlo trees.
# UNTESTED with Galacticus itself: the layout follows the manual of galacticusorg/galacticus and
# public readers of its output, and galcal's tests run this study on mock files of that layout.
#
# Put Galacticus.exe on your PATH, with its environment variables set, and copy its
# parameters/quickTest.xml here. Then run `galcal check --first-run`.
name: galacticus

simulator:
  kind: command
  label: Galacticus
  command: OMP_NUM_THREADS=1 Galacticus.exe quickTest.xml {parameters}
  template: changes.xml
  output: galaxies.hdf5
  catalogue:
    group: Outputs/Output*
    expansion_factor: "@outputExpansionFactor"
    h: 0.702
    omega_m: 0.2725
    columns: # Its units have no h.
      weight:
        column: mergerTreeWeight
        repeat: mergerTreeCount
        times: nodeData/nodeSubsamplingWeight
        h_power: 0
      stellar_mass: {column: [nodeData/diskMassStellar, nodeData/spheroidMassStellar], h_power: 0}
      bulge_mass: {column: nodeData/spheroidMassStellar, h_power: 0}
  fiducial: {wind_velocity: 250.0, wind_exponent: 3.5, reincorporation: 5.0}

parameters:
  wind_velocity: [100, 400]
  wind_exponent: [1.5, 4.5]
  reincorporation: {range: [0.5, 10], log: true}

overrides: {trees_per_decade: 200}

datasets:
  smf: {file: baldry2012_smf, x_range: [8.8, 11.3]}
  smf_z1: {file: weaver2023_smf, redshift: 1.0, x_range: [9.0, 11.2]}

method: {runs: 100}
