# Job arrays and groups stay off: docs/cluster.md says why.
executor: slurm
jobs: 500
local-cores: 2
max-jobs-per-timespan: 10/1s
retries: 3
latency-wait: 60
default-resources:
  mem_mb: 2000
  runtime: 30
  # slurm_account: my_project
  # slurm_partition: my_queue
# To run each rule in its own environment from envs/ (needs conda 24.7.1 or later):
# software-deployment-method: [conda]
