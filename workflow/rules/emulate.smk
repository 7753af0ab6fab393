# The emulator, its posterior, and the choice of the next round.


rule train:
    """Train one member of the emulator."""
    input:
        graph.table,
    output:
        f"{ROUND}/emulator/{{variant}}_{{index}}.h5",
    log:
        f"{ROUND}/logs/train_{{variant}}_{{index}}.log",
    conda:
        "../../envs/train.yaml"
    resources:
        mem_mb=graph.growing("train", "mem_mb"),
        runtime=graph.growing("train", "runtime"),
    params:
        galcal=graph.command,
    shell:
        "{params.galcal} train {wildcards.round} --variant={wildcards.variant:q} --part {wildcards.index} &> {log:q}"


rule sample:
    """Run one job's share of the chains."""
    input:
        graph.before_sampling,
    output:
        f"{ROUND}/chains/{{variant}}_{{index}}.h5",
    log:
        f"{ROUND}/logs/sample_{{variant}}_{{index}}.log",
    conda:
        "../../envs/core.yaml"
    resources:
        mem_mb=graph.growing("sample", "mem_mb"),
        runtime=graph.growing("sample", "runtime"),
    params:
        galcal=graph.command,
    shell:
        "{params.galcal} sample {wildcards.round} --variant={wildcards.variant:q} --part {wildcards.index} &> {log:q}"


checkpoint propose:
    """Choose the next round's points, or end the search."""
    input:
        graph.before_proposal,
    output:
        f"{ROUND}/proposal.json",
    log:
        f"{ROUND}/logs/propose.log",
    localrule: True
    conda:
        "../../envs/core.yaml"
    params:
        galcal=graph.command,
    shell:
        "{params.galcal} propose {wildcards.round} &> {log:q}"
