# The optional targets `validation` and `learning_curves`.


rule repeat_optimisations:
    """Test the optimiser on the emulator."""
    input:
        graph.members,
        graph.finished,
    output:
        multiext(f"{STUDY}/extras/validation/{PREFIX}validation", ".png", ".pdf", ".csv"),
    log:
        f"{FINAL}/logs/{PREFIX}validation.log",
    conda:
        "../../envs/report.yaml"
    resources:
        mem_mb=graph.growing("analyse", "mem_mb"),
        runtime=graph.growing("analyse", "runtime"),
    params:
        galcal=graph.command,
        variant=graph.variant,
    shell:
        "{params.galcal} validation final --variant={params.variant:q} &> {log:q}"


rule vary_emulator:
    """Train emulators on fewer runs, and of other kinds and sizes."""
    input:
        graph.table,
    output:
        multiext(f"{STUDY}/extras/learning/{PREFIX}learning_curves", ".png", ".pdf", ".csv"),
    log:
        f"{FINAL}/logs/{PREFIX}learning.log",
    conda:
        "../../envs/train.yaml"
    resources:
        mem_mb=graph.growing("train", "mem_mb"),
        runtime=graph.growing("train", "runtime"),
    params:
        galcal=graph.command,
        variant=graph.variant,
    shell:
        "{params.galcal} learning final --variant={params.variant:q} &> {log:q}"
