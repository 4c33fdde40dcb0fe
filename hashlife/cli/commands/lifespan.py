from typing import Any

import click

from hashlife.cli import options
from hashlife.cli.notices import UNDECIDED, UNEXPECTED, note


@click.command()
@click.option("--expect", type=options.COUNT, help="Exit with code 4 if the lifespan is anything else.")
@options.limit
@options.batch
def lifespan(expect: int | None, limit: int | None, **given: Any) -> None:
    """Prove how many generations a pattern takes to settle."""
    from hashlife.api import analyses
    from hashlife.cli import answers, batch, patterns

    def show(facts: dict[str, Any]) -> None:
        if facts["verdict"] != "settles":
            answers.show_no_answer("no lifespan", facts["verdict"], facts["reason"])
            return
        patterns.show({key: facts[key] for key in ("lifespan", "final_population")}, False)
        if facts["census"]:
            click.echo()
            answers.show_census(facts["census"])

    def exit_code(facts: dict[str, Any]) -> int:
        if facts["verdict"] == "undecided":
            return UNDECIDED
        if expect is None or facts["lifespan"] == expect:
            return 0
        note(f"expected a lifespan of {expect:,}, but {facts['reason']}")
        return UNEXPECTED

    asking = answers.asking(analyses.lifespan, analyses.Lifespan, limit)
    batch.answer(batch.Question(*asking, show, lambda facts: facts["reason"], exit_code), **given)
