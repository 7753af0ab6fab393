# Laid over config/config.yaml, where you set `galform: {checkout: ...}`.
results: /cosma5/data/durham/$USER/galcal # Home folders hold only 10 GB.
galform:
  scratch: /cosma5/data/durham/$USER/tmp
  trees: /cosma5/data/jch/Galform/Merger_Trees/P-Millennium/Updated_Trees/all_snaps/treedir_269/tree_269
  particles: /cosma5/data/jch/Galform/Merger_Trees/P-Millennium/Updated_Trees/all_snaps/particle_lists/particle_list_269
  stellar_pop_dir: /cosma5/data/jch/Galform/Data/stellar_pop
  modules: [intel_comp/2024.2.0, compiler-rt, tbb, compiler, mpi]
resources:
  max_runtime: 4320
