from dataclasses import asdict
from typing import Any

import click

from hashlife.cli import options
from hashlife.cli.notices import long_work, note


@click.command()
@click.argument("rule", default="RL")
@click.option("--steps", type=options.COUNT, required=True, help="How many: 11000, 1e18 or 2^100.")
@click.option("--start", metavar="PATTERN", help="Cells that begin with the second colour.")
@options.picture
@options.memory
@options.as_json
def ant(
    rule: str, steps: int, start: str | None, output: str | None, size: int | None, frames: int, as_json: bool
) -> None:
    """Walk Langton's ant. RULE has a turn for each colour: Left, Right, None or U-turn."""
    from hashlife.automata.ant import run as engine
    from hashlife.cli import patterns

    options.check_picture(output)
    cells = None if start is None else patterns.read(start)
    with long_work("walking") as progress:
        run = engine.ant(rule, steps=steps, start=cells, progress=progress)
    if output is not None:
        from hashlife.automata.ant.picture import steps_shown
        from hashlife.pictures.draw import draw

        with long_work("drawing") as progress:
            draw(run, output, size=size, frames=frames, progress=progress)
        if steps_shown(run) < steps:
            note(f"{output} shows the first {steps_shown(run):,} steps; the rest only repeat")
    facts: dict[str, Any] = {key: getattr(run, key) for key in ("rule", "steps", "position", "heading", "cells")}
    if as_json:
        facts |= {"highway": run.highway and asdict(run.highway), "stages": list(map(asdict, run.stages))}
    else:
        way = run.highway
        facts["highway"] = f"moves by {way.displacement} every {way.period:,} steps, for ever" if way else "none so far"
        facts["stages"] = [
            f"{stage.name} from step {stage.start:,}" + ("" if stage.end is None else f" to {stage.end:,}")
            for stage in run.stages
        ]
    patterns.show(facts, as_json)
