from dataclasses import asdict

import click

from hashlife.cli import options
from hashlife.cli.notices import long_work, note

_OUTCOMES = {
    "died": "died: no edge is left at its vertex",
    "limit": "limit: still going; --steps allows more",
    "needs-digit": "needs-digit: it has met a new situation",
    "blocked": "blocked: the turn that it must take is eaten",
}


@click.command()
@click.argument("rule", required=False)
@click.option("--steps", type=options.COUNT, help="Stop after this many.  [default: 1e8, or 4e6 with --all]")
@click.option("--cycle", is_flag=True, help="Take the turns in rotation, whatever the situation.")
@click.option("--all", "--list", "every", is_flag=True, help="List every distinct worm with its fate.")
@options.picture
@options.memory
@options.as_json
def worm(
    rule: str | None,
    steps: int | None,
    cycle: bool,
    every: bool,
    output: str | None,
    size: int | None,
    frames: int,
    as_json: bool,
) -> None:
    """Run one of Paterson's worms. RULE is its choices of turn, such as 1040512."""
    from hashlife.automata.worm import run as engine
    from hashlife.cli import patterns

    if every:
        if rule is not None or cycle or output is not None:
            raise click.UsageError("--all takes no RULE, --cycle or -o")
        return _list_all(engine.DEFAULT_STEPS_FOR_ALL if steps is None else steps, as_json)
    if rule is None:
        raise click.UsageError("give a RULE such as 1040512, or --all")
    options.check_picture(output)
    with long_work("eating") as progress:
        run = engine.worm(rule, steps=engine.DEFAULT_STEPS if steps is None else steps, cycle=cycle, progress=progress)
    if output is not None:
        from hashlife.automata.worm.picture import steps_shown
        from hashlife.pictures.draw import draw

        with long_work("drawing") as progress:
            draw(run, output, size=size, frames=frames, progress=progress)
        if steps_shown(run) < run.steps:
            note(f"{output} shows the first {steps_shown(run):,} steps of its endless path")
    words = {
        "steps": run.steps,
        "outcome": "limit: it is proved to repeat itself for ever" if run.is_endless else _OUTCOMES[run.outcome],
        "vertices": run.vertices,
        "free_turns": ", ".join(map(str, run.free_turns)) if run.outcome in ("needs-digit", "blocked") else None,
        "unused_digits": run.unused_digits or None,
    }
    return patterns.show(asdict(run) if as_json else words, as_json)


def _list_all(steps: int, as_json: bool) -> None:
    from hashlife.automata.worm.run import worms
    from hashlife.cli import patterns

    with long_work("eating") as progress:
        runs = worms(steps=steps, progress=progress)
    if as_json:
        patterns.show({"worms": list(map(asdict, runs))}, as_json)
        return
    for run in runs:
        fate = f"dies after {run.steps:,}" if run.outcome == "died" else "endless" if run.is_endless else "still going"
        click.echo(f"{run.rule:9}{fate}")
    click.echo(f"{len(runs)} worms, of which {sum(run.outcome == 'died' for run in runs)} die within {steps:,} steps")
