from typing import Any

import click

from hashlife.cli import options
from hashlife.cli.notices import UNDECIDED


@click.command()
@options.limit
@options.batch
def census(limit: int | None, **given: Any) -> None:
    """Count the objects that a pattern ends as."""
    from hashlife.analysis.report.phrases import listing
    from hashlife.api import analyses
    from hashlife.cli import answers, batch

    def show(facts: dict[str, Any]) -> None:
        if facts["census"] is None:
            answers.show_no_answer("no final ash", facts["verdict"], facts["reason"])
        elif facts["census"]:
            answers.show_census(facts["census"])
        else:
            click.echo(f"nothing is left: {facts['reason']}")

    question = batch.Question(
        *answers.asking(analyses.census, analyses.Census, limit),
        show,
        lambda facts: listing(facts["census"] or {}) or facts["reason"],
        lambda facts: UNDECIDED * (facts["verdict"] == "undecided"),
    )
    batch.answer(question, **given)
