"""This is the verb `classify`."""

from typing import TYPE_CHECKING, Unpack

import click

from hashlife.cli import options
from hashlife.cli.notices import ANSWERED, UNDECIDED

if TYPE_CHECKING:
    from hashlife.cli.patterns import Facts


@click.command()
@options.limit
@options.batch
def classify(limit: int | None, **given: Unpack[options.BatchOptions]) -> None:
    """Tell a still life, oscillator, spaceship or gun, or else the pattern's fate."""
    from hashlife.api import analyses
    from hashlife.cli import answers, batch

    question = batch.BatchQuestion(
        ask=answers.Asker(analyses.classify, limit),
        keys=answers.keys_of(analyses.Classification),
        show=_show,
        brief=_brief,
        exit_code=_exit_code,
    )
    batch.answer(question, given)


def _show(facts: "Facts") -> None:
    click.echo(_brief(facts))


def _brief(facts: "Facts") -> str:
    return str(facts["description"])


def _exit_code(facts: "Facts") -> int:
    return UNDECIDED if facts["class"] == "VI" else ANSWERED  # Class VI is that of unknown fates.
