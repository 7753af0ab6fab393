# From the finished loop to the folder that the user opens.


rule analyse:
    """One variant's tables: fit, parameters, sensitivity, tension and forecasts."""
    input:
        waits_for("analyse"),
    output:
        directory(TASK / "variant"),
    log:
        TASK / "analyse.log",
    conda:
        "../../envs/report.yaml"
    resources:
        mem_mb=growing("analyse", "mem_mb"),
        runtime=growing("analyse", "runtime"),
    params:
        galcal=GALCAL,
    shell:
        "{params.galcal} analyse {wildcards.task} &> {log:q}"


rule figures:
    """Draw every figure, and write the summary and the report."""
    input:
        waits_for("figures"),
    output:
        report(directory(TASK / "site"), patterns=["figures/{name}.png"], category="Figures"),
    log:
        TASK / "figures.log",
    localrule: True
    conda:
        "../../envs/report.yaml"
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        galcal=GALCAL,
    shell:
        "{params.galcal} figures {wildcards.task} &> {log:q}"


rule publish:
    """Copy the results to the study's folder."""
    input:
        final_file("site"),
    output:
        summary=f"{STUDY_FOLDER}/summary.json",
        report=f"{STUDY_FOLDER}/report.html",
    log:
        f"{STUDY_FOLDER}/.publish.log",
    localrule: True
    conda:
        "../../envs/core.yaml"
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        galcal=GALCAL,
        task=task_of_input,
    shell:
        "{params.galcal} publish {params.task} &> {log:q}"


rule repeat_optimisations:
    """Test the optimiser on the emulator."""
    input:
        waits_for("validation"),
    output:
        directory(TASK / "validation"),
    log:
        TASK / "validation.log",
    conda:
        "../../envs/report.yaml"
    resources:
        mem_mb=growing("analyse", "mem_mb"),
        runtime=growing("analyse", "runtime"),
    params:
        galcal=GALCAL,
    shell:
        "{params.galcal} validation {wildcards.task} &> {log:q}"


rule vary_emulator:
    """Train emulators on fewer runs, and of other kinds and sizes."""
    output:
        directory(TASK / "learning"),
    log:
        TASK / "learning.log",
    conda:
        "../../envs/train.yaml"
    resources:
        mem_mb=growing("train", "mem_mb"),
        runtime=growing("train", "runtime"),
    params:
        galcal=GALCAL,
    shell:
        "{params.galcal} learning {wildcards.task} &> {log:q}"


rule publish_extra:
    """Copy an optional target's figures to the study's folder."""
    input:
        extra_figures,
    output:
        directory(f"{STUDY_FOLDER}/extras/{{stage,validation|learning}}"),
    log:
        f"{STUDY_FOLDER}/.{{stage}}.log",
    localrule: True
    conda:
        "../../envs/core.yaml"
    resources:
        mem_mb=100,
        runtime=5,
    shell:
        "mkdir -p {output:q} && find {input:q} -type f -not -name '.*' "
        "-exec cp {{}} {output:q} ';' 2> {log:q}"
