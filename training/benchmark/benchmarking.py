"""Makes the runs that a benchmark's folder lacks, and then its scorecard."""

import tempfile
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from dicefootball.support.errors import InputError
from dicefootball.support.progress import progress
from dicefootball.support.version import VERSION
from dicefootball.training.benchmark import ours, report
from dicefootball.training.benchmark.apart import work_apart
from dicefootball.training.benchmark.entries import Entry, digests
from dicefootball.training.benchmark.protocol import PROTOCOL, Plan, check_size
from dicefootball.training.benchmark.results import Entered, Ledger, Results, Run, Scorecard
from dicefootball.training.cluster import Cluster, run_all


class Claim(NamedTuple):
    """The entrant's own word."""

    division: str | None
    priors: str | None


class Means(NamedTuple):
    cluster: Cluster
    timeout: float  # seconds, for a run and its grade


def benchmark(
    entry: Entry, claim: Claim, plan: Plan, out: Path | None, compare: list[Path], means: Means
) -> Scorecard:
    others = [*ours.shipped(), *map(_results_in, compare)]  # a bad folder is refused before any run
    with ExitStack() as stack:
        folder = out or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        earlier = stack.enter_context(Ledger.claim(folder))
        ledger = _run(entry, _ledger(entry, claim, folder, earlier), plan, folder, means)

        runs = {run.cell: run for run in ledger.runs}
        results = ledger.model_copy(update={"runs": [runs[cell] for cell in plan.cells()]})
        card = Scorecard.of(results, others)
        return replace(card, report=report.write(out, card, others)) if out else card


def _results_in(folder: Path) -> Entered:
    results = Results.read(folder / Results.FILE if folder.is_dir() else folder)
    results.check_protocol(folder)
    return results.model_copy(update={"entry": f"{results.entry} ({folder.resolve().name})"})


def _ledger(entry: Entry, claim: Claim, folder: Path, earlier: Ledger | None) -> Ledger:
    """A folder in which no run has finished has nothing to lose, so its entry may change."""
    runs, sources = list[Run](), dict[str, str]()
    if earlier and any(run.error is None for run in earlier.runs):
        earlier.check_protocol(folder)
        runs, sources, home = earlier.runs, earlier.sources, entry.parcel.folder
        now = digests(home, [home / name for name in sources])
        changed = [name for name in sources if sources[name] != now.get(name)]
        if changed or earlier.identity != entry.identity:
            what = ", ".join(changed) or "its code or its arguments"
            raise InputError(
                f"{folder} holds runs of {earlier.entry}, and the entry's source has changed: "
                f"{what}. Restore it, or choose a new folder."
            )
    return Ledger(
        protocol=PROTOCOL,
        dicefootball=VERSION,
        entry=entry.label,
        **claim._asdict(),
        identity=entry.identity,
        sources=sources,
        runs=runs,
    )


def _run(entry: Entry, ledger: Ledger, plan: Plan, folder: Path, means: Means) -> Ledger:
    runs, sources = {run.cell: run for run in ledger.runs}, dict(ledger.sources)
    check_size(len(runs.keys() | plan.cells()))
    missing = [cell for cell in plan.cells() if cell not in runs or runs[cell].error]
    ledger.write(folder / Ledger.FILE)
    if not missing:
        return ledger

    calls = {cell: (entry, cell, means.timeout) for cell in missing}
    outcomes = run_all(work_apart, calls, means.cluster)
    with closing(outcomes), progress("Benchmarking", len(calls)) as update:
        for done, (cell, outcome) in enumerate(outcomes, 1):
            if isinstance(outcome, Exception):
                runs[cell] = Run(*cell, error=f"{type(outcome).__name__}: {outcome}")
            else:
                runs[cell], sources = outcome.run, outcome.sources | sources
            ledger = ledger.model_copy(update={"runs": [*runs.values()], "sources": sources})
            ledger.write(folder / Ledger.FILE)
            update(done)
    return ledger
