from typing import Any

import click

from hashlife.cli import options


@click.command()
@options.batch
def info(**given: Any) -> None:
    """Show a pattern's size, rule, name and comments."""
    from hashlife.cli import batch, patterns

    def brief(facts: dict[str, Any]) -> str:
        size = f"{facts['bounds'].width:,} x {facts['bounds'].height:,}" if facts["bounds"] else None
        return ", ".join(filter(None, [facts["name"], f"{facts['population']:,} cells", size, facts["rule"]]))

    keys = ["generation", "population", "bounds", "rule", "states", "name", "author", "comments"]
    batch.answer(
        batch.Question(keys, _facts, lambda facts: patterns.show(facts, False), brief, may_be_long=False), **given
    )


def _facts(pattern: Any, progress: object) -> dict[str, Any]:
    from hashlife.cli.patterns import summary

    return summary(pattern) | {"name": pattern.name, "author": pattern.author, "comments": list(pattern.comments)}
