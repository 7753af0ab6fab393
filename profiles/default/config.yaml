# Snakemake applies this to every invocation, on top of any --profile.
logger: [galcal] # Progress in place of job records. Dry runs and --verbose show those.
scheduler: greedy # The default solver takes a second a job in a large fan-out.
scheduler-subsample: 100
keep-going: true
rerun-incomplete: true
rerun-triggers: [mtime] # galcal knows what each result is made from, and withdraws stale ones.
nolock: true # galcal takes its own lock, which a killed process does not leave behind.
show-failed-logs: true
