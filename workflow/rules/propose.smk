"""Close the loop."""


checkpoint propose:
    """Choose the next runs: a wave, a round of the optimiser, or the confirmations."""
    input:
        waits_for("propose"),
    output:
        touch(TASK + "/propose.done"),
    log:
        TASK + "/propose.log",
    conda:
        "../../envs/core.yaml"
    localrule: True
    resources:
        mem_mb=2000,
        runtime=30,
    shell:
        "{GALCAL} propose {wildcards.task} &> {log:q}"
