from fantan.arena.reports.latex import as_latex
from fantan.training.experiment.reports.content import experiment_report
from fantan.training.experiment.summaries import Summary


def latex_report(summary: Summary) -> str:
    return as_latex(experiment_report(summary))
