# galcal: calibrate a galaxy formation model to observations. Start with README.md.

from snakemake.utils import min_version

min_version("9.27")


if os.path.exists("config/config.yaml"):

    configfile: "config/config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/simulate.smk"
include: "workflow/rules/emulate.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/extras.smk"


rule all:
    """The verdict, the best fit, the posterior, the figures and the report."""
    default_target: True
    input:
        graph.files(graph.products.main_files()),
    localrule: True


rule runs:
    """Only make the model runs."""
    input:
        graph.follow_up,
    localrule: True


rule validation:
    """Repeated optimisations of the emulator, against its minimum."""
    input:
        rules.all.input,
        graph.files(graph.products.extras("validation")),
    localrule: True


rule learning_curves:
    """Hold-out error against the number of runs, the architecture and the ensemble size."""
    input:
        rules.all.input,
        graph.files(graph.products.extras("learning")),
    localrule: True
