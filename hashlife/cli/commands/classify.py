from typing import Any

import click

from hashlife.cli import options
from hashlife.cli.notices import UNDECIDED


@click.command()
@options.limit
@options.batch
def classify(limit: int | None, **given: Any) -> None:
    """Tell a still life, oscillator, spaceship or gun, or else the pattern's fate."""
    from hashlife.api import analyses
    from hashlife.cli import answers, batch

    question = batch.Question(
        *answers.asking(analyses.classify, analyses.Classification, limit),
        lambda facts: click.echo(facts["description"]),
        lambda facts: facts["description"],
        lambda facts: UNDECIDED * (facts["class"] == "VI"),
    )
    batch.answer(question, **given)
