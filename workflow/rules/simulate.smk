# Make a round's runs. They go to the store; Snakemake owns only receipts.


rule design:
    """List the round's points: a design, a wave, steps of the optimiser, or verification."""
    input:
        graph.nothing,
    output:
        f"{ROUND}/points.csv",
    log:
        f"{ROUND}/logs/design.log",
    localrule: True
    conda:
        "../../envs/core.yaml"
    params:
        galcal=graph.command,
    shell:
        "{params.galcal} design {wildcards.round} &> {log:q}"


rule trees:
    """Build the merger trees that the built-in model's runs share."""
    input:
        ancient(f"{ROUND}/points.csv"),
    output:
        touch(f"{ROUND}/prepared/{{part}}.done"),
    log:
        f"{ROUND}/logs/prepare_{{part}}.log",
    conda:
        "../../envs/simulate.yaml"
    resources:
        mem_mb=graph.growing("trees", "mem_mb"),
        runtime=graph.growing("trees", "runtime"),
    params:
        galcal=graph.command,
    shell:
        "{params.galcal} prepare {wildcards.round} --part {wildcards.part} &> {log:q}"


rule simulate:
    """Run one point at one snapshot, or a `batch` of them."""
    input:
        ancient(graph.before_runs),
    output:
        touch(f"{ROUND}/runs/{{part}}.done"),
    log:
        f"{ROUND}/logs/simulate_{{part}}.log",
    conda:
        "../../envs/simulate.yaml"
    threads: graph.threads
    resources:
        mem_mb=graph.growing("simulate", "mem_mb"),
        runtime=graph.growing("simulate", "runtime"),
        disk_mb=1000,  # Snakemake's default comes to this, at the cost of an event loop a job.
    params:
        galcal=graph.command,
    shell:
        "{params.galcal} simulate {wildcards.round} --part {wildcards.part} --threads {threads} &> {log:q}"


rule gather:
    """Turn all stored runs so far into observables."""
    input:
        ancient(graph.simulations),
    output:
        f"{ROUND}/table.h5",
    log:
        f"{ROUND}/logs/gather.log",
    retries: 0
    localrule: True
    conda:
        "../../envs/core.yaml"
    params:
        galcal=graph.command,
    shell:
        "{params.galcal} gather {wildcards.round} &> {log:q}"


checkpoint recheck:
    """After an edit near the model, repeat a stored run to see whether the model has changed."""
    input:
        graph.nothing,
    output:
        f"{ROUND}/recheck.json",
    log:
        f"{ROUND}/logs/recheck.log",
    conda:
        "../../envs/simulate.yaml"
    resources:
        mem_mb=graph.growing("simulate", "mem_mb"),
        runtime=graph.growing("simulate", "runtime"),
    params:
        galcal=graph.command,
    shell:
        "{params.galcal} recheck {wildcards.round} &> {log:q}"
