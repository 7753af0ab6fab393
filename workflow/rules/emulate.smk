# The emulator and its posterior.


rule train:
    """Train one member of the emulator."""
    output:
        TASK / "member{index}.h5",
    log:
        TASK / "member{index}.log",
    conda:
        "../../envs/train.yaml"
    resources:
        mem_mb=growing("train", "mem_mb"),
        runtime=growing("train", "runtime"),
    params:
        galcal=GALCAL,
    shell:
        "{params.galcal} train {wildcards.task} --index {wildcards.index} &> {log:q}"


rule sample:
    """Run one job's share of the chains."""
    input:
        waits_for("sample"),
    output:
        TASK / "chains{index}.h5",
    log:
        TASK / "chains{index}.log",
    conda:
        "../../envs/core.yaml"
    resources:
        mem_mb=growing("sample", "mem_mb"),
        runtime=growing("sample", "runtime"),
    params:
        galcal=GALCAL,
    shell:
        "{params.galcal} sample {wildcards.task} --index {wildcards.index} &> {log:q}"
