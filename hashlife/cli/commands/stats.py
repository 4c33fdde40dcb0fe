from typing import Any

import click

from hashlife.cli import options
from hashlife.cli.notices import UNDECIDED


@click.command()
@options.limit
@options.batch
def stats(limit: int | None, **given: Any) -> None:
    """Give period, mod, heat, volatility and rule range; or a methuselah's first, peak and final population."""
    from hashlife.api import analyses
    from hashlife.cli import answers, batch, patterns

    def rounded(facts: dict[str, Any]) -> dict[str, Any]:
        return {key: round(value, 2) if isinstance(value, float) else value for key, value in facts.items()}

    def brief(facts: dict[str, Any]) -> str:
        keys = [key for key in ("period", "mod", "heat", "volatility", "lifespan") if facts[key] is not None]
        return ", ".join([facts["kind"], *(f"{key} {rounded(facts)[key]:,}" for key in keys)])

    question = batch.Question(
        *answers.asking(analyses.stats, analyses.Statistics, limit),
        lambda facts: patterns.show(rounded(facts), False),
        brief,
        lambda facts: UNDECIDED * (facts["kind"] == "unknown"),
    )
    batch.answer(question, **given)
