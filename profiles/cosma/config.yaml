# COSMA, Durham: snakemake --profile profiles/cosma --config study=madar2024
# Taken from public scripts, and never run there. Accounts depend on your project.
executor: slurm
jobs: 200
local-cores: 2
max-jobs-per-timespan: 5/1s
retries: 3
latency-wait: 120
configfile: profiles/cosma/site.yaml
default-resources:
  mem_mb: 2000
  runtime: 30
  slurm_partition: cosma5 # The trees are on /cosma5, which not every partition mounts.
  slurm_account: durham
