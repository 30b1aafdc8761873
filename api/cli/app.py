"""Each command reads its flags, calls its function and prints the answer."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

import dicefootball
from dicefootball.cli import output
from dicefootball.cli.flags import (
    AGENT,
    AnySeed,
    Dice,
    Folder,
    Game,
    HalfLength,
    Json,
    Sample,
    Seed,
    Tiebreak,
    Trust,
    options,
)

app = Typer(
    help="Two dice football games whose agents can be graded exactly.",
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.command()
def games(json: Json = False) -> None:
    """List the games, with their ids and built-in agents."""
    listed = dicefootball.games()
    output.json(listed) if json else output.games(listed)


@app.command()
def dice(
    game: Game,
    out: Annotated[Path | None, Option(metavar="FILE", help="Write it here.")] = None,
) -> None:
    """Write out a game's dice, as a commented file to edit."""
    text = dicefootball.dice(game, out)
    print(f"Wrote {out}. Edit it, and pass it with --dice." if out else text.rstrip())


@app.command()
def train(
    game: Game,
    out: Folder,
    opponent: Annotated[str | None, Option(metavar="AGENT|self", help=AGENT)] = None,
    algorithm: Annotated[str | None, Option(metavar="NAME", help="ppo, dqn or q-learning.")] = None,
    seed: Annotated[
        int | None, Option(metavar="N", help="Fixes the run.", show_default="0")
    ] = None,
    steps: Annotated[int | None, Option(metavar="N", help="Decisions to learn from.")] = None,
    config: Annotated[Path | None, Option(metavar="FILE", help="Settings in TOML.")] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from the last checkpoint.")] = False,
    trust: Trust = False,
    half_length: HalfLength = None,
    tiebreak: Tiebreak = False,
    dice: Dice = None,
    json: Json = False,
) -> None:
    """Train an agent into a run folder."""
    with output.diverted(), output.resumable("Go on with --resume."):
        run = dicefootball.train(
            game,
            out,
            config=config,
            algorithm=algorithm,
            opponent=opponent,
            seed=seed,
            steps=steps,
            resume=resume,
            trust=trust,
            **options(half_length, tiebreak, dice),
        )
    output.json({"folder": run.folder, **run.history[-1]}) if json else output.run(run)


@app.command()
def solve(
    game: Game,
    full: Annotated[bool, Option("--full", help="Map every case by lead and clock.")] = False,
    half_length: HalfLength = None,
    tiebreak: Tiebreak = False,
    dice: Dice = None,
    json: Json = False,
) -> None:
    """Show the optimal strategy."""
    solution = dicefootball.solve(game, **options(half_length, tiebreak, dice))
    facts = {"value": solution.value, "states": solution.states}
    output.json(facts) if json else output.solution(solution, full)


@app.command()
def grade(
    game: Game,
    agent: Annotated[str, Argument(metavar="AGENT", help=AGENT)],
    against: Annotated[
        str | None, Option(metavar="AGENT", help="Measure regret from the best reply to this.")
    ] = None,
    outputs: Annotated[
        str | None, Option(metavar="logits|probabilities", help="What the agent returns.")
    ] = None,
    normalization: Annotated[
        Path | None, Option(metavar="FILE", help="The VecNormalize statistics of its .zip.")
    ] = None,
    trust: Trust = False,
    half_length: HalfLength = None,
    tiebreak: Tiebreak = False,
    dice: Dice = None,
    json: Json = False,
) -> None:
    """Say exactly how far a policy is from optimal, and where."""
    with output.diverted():
        rules = options(half_length, tiebreak, dice)
        result = dicefootball.grade(
            game,
            agent,
            against=against,
            outputs=outputs,
            normalization=normalization,
            trust=trust,
            **rules,
        )
    output.json(asdict(result)) if json else output.grade(result)


@app.command()
def match(
    game: Game,
    a: Annotated[str, Argument(metavar="A", help=AGENT)],
    b: Annotated[str, Argument(metavar="B", help=AGENT)],
    sample: Sample = None,
    seed: Seed = 0,
    trust: Trust = False,
    half_length: HalfLength = None,
    tiebreak: Tiebreak = False,
    dice: Dice = None,
    json: Json = False,
) -> None:
    """Give A's chances against B."""
    with output.diverted():
        rules = options(half_length, tiebreak, dice)
        result = dicefootball.match(game, a, b, sample=sample, seed=seed, trust=trust, **rules)
    output.json(asdict(result)) if json else output.match(result, a, b)


@app.command()
def tournament(
    game: Game,
    agents: Annotated[list[str], Argument(metavar="[LABEL=]AGENT...", help=AGENT)],
    out: Folder,
    sample: Sample = None,
    matches: Annotated[int, Option(metavar="N", help="For a pair that cannot be exact.")] = 1000,
    seed: Seed = 0,
    timeout: Annotated[float, Option(metavar="SECONDS", help="For each call of an agent.")] = 60,
    trust: Trust = False,
    half_length: HalfLength = None,
    tiebreak: Tiebreak = False,
    dice: Dice = None,
    json: Json = False,
) -> None:
    """Rank agents, and write results and a report."""
    with output.diverted(), output.resumable("Run it again to go on."):
        standings = dicefootball.tournament(
            game,
            agents,
            out,
            sample=sample,
            matches=matches,
            seed=seed,
            timeout=timeout,
            trust=trust,
            **options(half_length, tiebreak, dice),
        )
    output.json(asdict(standings)) if json else output.standings(standings, game)


@app.command()
def sweep(
    file: Annotated[Path, Argument(metavar="FILE", help="Games, settings and seeds, in TOML.")],
    out: Folder,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="A Dask scheduler.")] = None,
    workers: Annotated[
        int | None, Option(metavar="N", min=1, help="Local processes.", show_default="one a core")
    ] = None,
    half_length: HalfLength = None,
    tiebreak: Tiebreak = False,
    dice: Dice = None,
    json: Json = False,
) -> None:
    """Train games × settings × seeds, and sum them up."""
    with output.diverted(), output.resumable("Run it again to go on."):
        rules = options(half_length, tiebreak, dice)
        result = dicefootball.sweep(file, out, scheduler=scheduler, workers=workers, **rules)
    output.json(asdict(result)) if json else output.sweep(result)
    if result.failed:
        raise Exit(1)


@app.command()
def watch(
    game: Game,
    a: Annotated[str | None, Argument(metavar="A", help=AGENT)] = None,
    b: Annotated[str | None, Argument(metavar="B", help=AGENT)] = None,
    out: Annotated[Path | None, Option(metavar="FILE", help="Save a .gif or a .jsonl.")] = None,
    replay: Annotated[Path | None, Option(metavar="FILE", help="Show a saved .jsonl.")] = None,
    delay: Annotated[
        float | None, Option(metavar="SECONDS", help="Between rolls.", show_default="0.6 if live")
    ] = None,
    seed: AnySeed = None,
    trust: Trust = False,
    half_length: HalfLength = None,
    tiebreak: Tiebreak = False,
    dice: Dice = None,
) -> None:
    """Show one match, roll by roll."""
    if delay is None:
        delay = 0.6 if output.is_terminal() and out is None else 0
    rules = options(half_length, tiebreak, dice)
    dicefootball.watch(
        game, a, b, out=out, replay=replay, seed=seed, delay=delay, trust=trust, **rules
    )


@app.command()
def play(
    game: Game,
    against: Annotated[str, Option(metavar="AGENT", help=AGENT)] = "heuristic",
    seed: AnySeed = None,
    trust: Trust = False,
    half_length: HalfLength = None,
    tiebreak: Tiebreak = False,
    dice: Dice = None,
) -> None:
    """Play a match yourself, and see what each mistake cost."""
    dicefootball.play(game, against, seed=seed, trust=trust, **options(half_length, tiebreak, dice))
