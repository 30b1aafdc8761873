"""One run of a sweep. Files travel with it and with its result, so no disk need be shared."""

import re
import shutil
import tempfile
import threading
from pathlib import Path
from typing import NamedTuple

from dicefootball.agents.fingerprints import Fingerprint
from dicefootball.agents.saved import RUN, WEIGHTS
from dicefootball.agents.sources import Source, source_of
from dicefootball.support import storage
from dicefootball.support.errors import InputError
from dicefootball.support.progress import quietly
from dicefootball.training.config import SELF
from dicefootball.training.folder import RunFile
from dicefootball.training.opponents import load_opponent
from dicefootball.training.run import train
from dicefootball.training.sweep.plan import Job

Files = dict[str, bytes]  # by path within a folder
IMPORTED = rb"\b(?:from|import) +(\w+)"
_ONE_RUN = threading.Lock()  # runs in one process would share torch's generator


class Parcel(NamedTuple):
    """An opponent that is a run folder or a Python file, for a worker that cannot see it."""

    source: Source
    folder: Path
    files: Files

    def unpack(self, spare: Path) -> str:
        """The word that names it here. The original is preferred: it has its data beside it."""
        paths = {self.folder / name: content for name, content in self.files.items()}
        folder = self.folder
        if not all(p.is_file() and p.read_bytes() == content for p, content in paths.items()):
            land(self.files, folder := spare)
        place = folder / Path(self.source.place).name if self.source.kind == "code" else folder
        return str(self.source._replace(place=str(place)))


def unfinished(jobs: list[Job], out: Path) -> list[Job]:
    """The jobs that `out` lacks. It is refused if it holds another run in the place of one."""
    missing, known = [], dict[object, list[Fingerprint] | None]()
    for job in jobs:
        if (facts := RunFile.found_in(folder := out / job.name)) is None:
            missing.append(job)
            continue
        if (key := (job.family, *job.config.opponent)) not in known:
            known[key] = _fingerprints(job)
        facts.check_same(folder, job.family, job.config, known[key])
        if not facts.result:
            raise InputError(f"{folder} holds an unfinished run. Resume it, or move it away.")
    return missing


def pack(job: Job) -> dict[str, Parcel]:
    parcels = {}
    for name in job.config.opponent.keys() - {SELF}:
        try:
            source = source_of(job.family.first, name)
        except InputError:  # it may exist only for the workers, who report it if it does not
            continue
        path = Path(source.place).resolve()
        if source.kind == "folder" and (path / WEIGHTS).is_file() and (path / RUN).is_file():
            parcels[name] = Parcel(source, path, _read(path, [path / RUN, path / WEIGHTS]))
        elif source.kind == "code" and path.suffix == ".py" and path.is_file():
            files = _read(path.parent, _code_in(path.parent))
            parcels[name] = Parcel(source._replace(place=str(path)), path.parent, files)
    return parcels


def work(job: Job, parcels: dict[str, Parcel]) -> Files:
    with _ONE_RUN, tempfile.TemporaryDirectory() as scratch, quietly():
        folder = Path(scratch, "run")
        sources = {x: parcels[x].unpack(Path(scratch, str(n))) for n, x in enumerate(parcels)}
        train(job.family, job.config, folder, sources, resume=False, trust=False)
        return _read(folder, [path for path in folder.rglob("[!.]*") if path.is_file()])


def land(files: Files, folder: Path) -> None:
    """The folder appears whole, or not at all."""
    draft = folder.with_name(f".{folder.name}.part")
    shutil.rmtree(draft, ignore_errors=True)
    for name, content in files.items():
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        storage.write(draft / name, content)
    if folder.exists() and RunFile.found_in(folder) is None:
        shutil.rmtree(folder)  # it holds only litter
    draft.rename(folder)


def _fingerprints(job: Job) -> list[Fingerprint] | None:
    try:
        return load_opponent(job.family, job.config, {}, trust=False)[1]
    except InputError:  # an opponent that is gone does not spoil the runs that it finished
        return None


def _code_in(folder: Path) -> list[Path]:
    """The modules and packages that a file in this folder can import."""
    modules = [path for path in folder.glob("*.py") if path.is_file()]
    # Any folder can be a package. Of those with no __init__.py, only ones that are imported count.
    imported = set(re.findall(IMPORTED, b"\n".join(map(Path.read_bytes, modules))))
    for child in folder.iterdir():
        if (child / "__init__.py").is_file() or child.name.encode() in imported:
            modules += [path for path in child.rglob("*.py") if path.is_file()]
    return modules


def _read(folder: Path, paths: list[Path]) -> Files:
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
