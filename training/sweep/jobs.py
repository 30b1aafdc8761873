"""One run of a sweep. Files travel with it and with its result, so no disk need be shared."""

import shutil
import tempfile
from pathlib import Path

from dicefootball.agents.fingerprints import Fingerprint
from dicefootball.agents.saved import RUN, WEIGHTS
from dicefootball.agents.sources import Source, source_of
from dicefootball.support.errors import InputError
from dicefootball.support.progress import quietly
from dicefootball.training.config import SELF
from dicefootball.training.folder import RunFile
from dicefootball.training.measures import check_for_training
from dicefootball.training.opponents import load_opponent
from dicefootball.training.parcels import ONE_RUN, Parcel
from dicefootball.training.run import train
from dicefootball.training.sweep.plan import Job

Opponents = dict[str, tuple[Source, Parcel]]  # those that are run folders or Python files, by name


def with_stored_splits(jobs: list[Job], out: Path) -> list[Job]:
    """Unless a setting names its split, it keeps that of its stored runs, so that all compare."""
    stored = {}
    for job in jobs:
        if "final_split" not in job.config.model_fields_set and (
            facts := RunFile.found_in(out / job.name)
        ):
            stored[job.line] = {"final_split": facts.settings["final_split"]}
    return [job._replace(config=job.config.model_copy(update=stored.get(job.line))) for job in jobs]


def unfinished(jobs: list[Job], out: Path) -> list[Job]:
    """The jobs that `out` lacks. It is refused if it holds another run in the place of one."""
    missing, known = [], dict[object, list[Fingerprint] | None]()
    for job in jobs:
        if (facts := RunFile.found_in(folder := out / job.name)) is None:
            check_for_training(job.family)
            missing.append(job)
            continue
        if (key := (job.family, *job.config.opponent)) not in known:
            known[key] = _fingerprints(job)
        facts.check_same(folder, job.family, job.config, known[key])
        if not facts.result:
            raise InputError(f"{folder} holds an unfinished run. Resume it, or move it away.")
    return missing


def pack(job: Job) -> Opponents:
    opponents = {}
    for name in job.config.opponent.keys() - {SELF}:
        try:
            source = source_of(job.family.first, name)
        except InputError:  # it may exist only for the workers, who report it if it does not
            continue
        path = Path(source.place).resolve()
        if source.kind == "folder" and (path / WEIGHTS).is_file() and (path / RUN).is_file():
            opponents[name] = (
                source._replace(place="."),
                Parcel.of(path, [path / RUN, path / WEIGHTS]),
            )
        elif source.kind == "code" and path.suffix == ".py" and path.is_file():
            opponents[name] = source._replace(place=path.name), Parcel.of_code(path.parent)
    return opponents


def work(job: Job, opponents: Opponents) -> Parcel:
    with ONE_RUN, tempfile.TemporaryDirectory() as scratch, quietly():
        folder, words = Path(scratch, "run"), {}
        for number, (name, (source, parcel)) in enumerate(opponents.items()):
            place = parcel.unpack(Path(scratch, str(number))) / source.place
            words[name] = str(source._replace(place=str(place)))
        train(job.family, job.config, folder, words, resume=False, trust=False)
        return Parcel.of(folder, folder.rglob("[!.]*"))


def land(run: Parcel, folder: Path) -> None:
    """The folder appears whole, or not at all."""
    draft = folder.with_name(f".{folder.name}.part")
    shutil.rmtree(draft, ignore_errors=True)
    run.write(draft)
    if folder.exists() and RunFile.found_in(folder) is None:
        shutil.rmtree(folder)  # it holds only litter
    draft.rename(folder)


def _fingerprints(job: Job) -> list[Fingerprint] | None:
    try:
        return load_opponent(job.family, job.config, {}, trust=False)[1]
    except InputError:  # an opponent that is gone does not spoil the runs that it finished
        return None
