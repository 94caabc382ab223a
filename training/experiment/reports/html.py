from fantan.arena.reports.html import as_html
from fantan.training.experiment.reports.content import experiment_report
from fantan.training.experiment.summaries import Summary


def html_report(summary: Summary) -> str:
    return as_html(experiment_report(summary))
