# Close the loop.


checkpoint propose:
    """Choose the next runs: a wave, a round of the optimiser, or the confirmations."""
    input:
        waits_for("propose"),
    output:
        touch(TASK / "propose.done"),
    log:
        TASK / "propose.log",
    localrule: True
    conda:
        "../../envs/core.yaml"
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        galcal=GALCAL,
    shell:
        "{params.galcal} propose {wildcards.task} &> {log:q}"
