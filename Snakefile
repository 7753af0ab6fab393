# galcal: calibrate a galaxy formation model to observations. Start with README.md.

from snakemake.utils import min_version

min_version("9.27")


if os.path.exists("config/config.yaml"):

    configfile: "config/config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/simulate.smk"
include: "workflow/rules/emulate.smk"
include: "workflow/rules/propose.smk"
include: "workflow/rules/report.smk"


rule all:
    """The best fit, the posterior, the figures and the report."""
    default_target: True
    input:
        rules.publish.output,
    localrule: True


rule runs:
    """Only make the model runs."""
    input:
        all_runs_made,
    localrule: True


rule validation:
    """Repeated optimisations of the emulator, against its minimum."""
    input:
        rules.publish.output,
        f"{STUDY_FOLDER}/extras/validation",
    localrule: True


rule learning_curves:
    """Hold-out error against the number of runs, the architecture and the ensemble size."""
    input:
        rules.publish.output,
        f"{STUDY_FOLDER}/extras/learning",
    localrule: True


onsuccess:
    tidy()
