"""All that knows of both Snakemake and galcal: what the rules call, SLURM, and the terminal."""
