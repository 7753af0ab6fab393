# Snakemake applies this to every invocation, on top of any --profile.
scheduler: greedy # The default solver takes a second a job in a large fan-out.
scheduler-subsample: 100
keep-going: true
rerun-incomplete: true
rerun-triggers: [mtime, input] # File names hold hashes of all that determines their content.
nolock: true # galcal takes its own lock, which a killed process does not leave behind.
show-failed-logs: true
