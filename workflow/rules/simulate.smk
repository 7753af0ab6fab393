# Make the missing runs. They go to the store; Snakemake owns only receipts.


rule design:
    """Enter the planned design in the ledger."""
    output:
        touch(TASK / "design.done"),
    log:
        TASK / "design.log",
    localrule: True
    conda:
        "../../envs/core.yaml"
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        galcal=GALCAL,
    shell:
        "{params.galcal} design {wildcards.task} &> {log:q}"


rule trees:
    """Build the merger trees that all runs of the built-in model share."""
    output:
        touch(TASK / "trees.done"),
    log:
        TASK / "trees.log",
    conda:
        "../../envs/simulate.yaml"
    resources:
        mem_mb=growing("trees", "mem_mb"),
        runtime=growing("trees", "runtime"),
    params:
        galcal=GALCAL,
    shell:
        "{params.galcal} trees {wildcards.task} &> {log:q}"


rule simulate:
    """Run one point at one snapshot, or `batch` of them: design, search or confirmation."""
    input:
        waits_for("simulate"),
    output:
        touch(TASK / "simulate/{index}.done"),
    log:
        TASK / "simulate/{index}.log",
    conda:
        "../../envs/simulate.yaml"
    threads: planned("threads")
    resources:
        mem_mb=growing("simulate", "mem_mb"),
        runtime=growing("simulate", "runtime"),
    params:
        galcal=GALCAL,
    shell:
        "{params.galcal} simulate {wildcards.task} --index {wildcards.index} --threads {threads} &> {log:q}"


checkpoint gather:
    """Turn stored runs into observables."""
    input:
        simulations,
    output:
        touch(TASK / "gather.done"),
    log:
        TASK / "gather.log",
    localrule: True
    conda:
        "../../envs/core.yaml"
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        galcal=GALCAL,
    shell:
        "{params.galcal} gather {wildcards.task} &> {log:q}"
