from rich.console import Console

from fantan.arena.reports.terminal import print_report
from fantan.training.experiment.reports.content import experiment_report
from fantan.training.experiment.summaries import Summary


def print_summary(console: Console, summary: Summary) -> None:
    print_report(experiment_report(summary), console)
