# From the finished loop to the folder that the user opens.


rule analyse:
    """One variant's verdict and tables: fit, parameters, forecasts, sensitivity and tension."""
    input:
        graph.last_proposal,
        graph.chains,
        ancient(graph.follow_up),
    output:
        [f"{VARIANT}/{name}" for name in graph.products.variant_files],
        directory(f"{VARIANT}/emulator"),
    log:
        f"{FINAL}/logs/analyse_{{variant}}.log",
    conda:
        "../../envs/report.yaml"
    resources:
        mem_mb=graph.growing("analyse", "mem_mb"),
        runtime=graph.growing("analyse", "runtime"),
    params:
        galcal=graph.command,
    shell:
        "{params.galcal} analyse final --variant={wildcards.variant:q} &> {log:q}"


rule summarise:
    """Write summary.json, and the tables for a paper."""
    input:
        [f"{STUDY}/variants/{variant}/result.json" for variant in graph.products.variants],
    output:
        f"{STUDY}/summary.json",
        [report(table, category="Tables") for table in graph.files(graph.products.tables)],
    log:
        f"{FINAL}/logs/summarise.log",
    localrule: True
    conda:
        "../../envs/report.yaml"
    params:
        galcal=graph.command,
    shell:
        "{params.galcal} summarise final &> {log:q}"


for family in graph.products.figures:

    rule:
        """Draw one family of figures."""
        name:
            f"plot_{family}"
        input:
            f"{STUDY}/summary.json",
            graph.finished,
        output:
            [
                report(path, category="Figures") if path.endswith(".png") else path
                for path in graph.files(graph.products.figure_files(family))
            ],
        log:
            f"{FINAL}/logs/plot_{family}.log",
        localrule: True
        conda:
            "../../envs/report.yaml"
        params:
            galcal=graph.command,
            family=family,
        shell:
            "{params.galcal} plot final --part {params.family} &> {log:q}"


rule write_report:
    """Write the one page to open."""
    input:
        graph.files(graph.products.all_figure_files()),
    output:
        f"{STUDY}/report.html",
    log:
        f"{FINAL}/logs/page.log",
    localrule: True
    conda:
        "../../envs/report.yaml"
    params:
        galcal=graph.command,
    shell:
        "{params.galcal} page final &> {log:q}"
