# Which study to run, and this site's settings. `--config study=smg` replaces any key.
study: halpha
results: results

# For studies on real GALFORM: see docs/galform.md.
# galform:
#   checkout: /path/to/galform
#   trees: /path/to/treedir_269/tree_269
#   modules: [intel_comp/2024.2.0, compiler-rt, tbb, compiler, mpi]

# For a cluster: see docs/cluster.md. Memory and time grow on each retry.
# resources:
#   simulate: {mem_mb: 4000, runtime: 240} # MB for each thread, minutes for each run
#   train: {mem_mb: 4000, runtime: 240}
