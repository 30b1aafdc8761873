"""Files that travel to a worker, so that no disk need be shared."""

import re
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Self

from dicefootball.support import storage

IMPORTED = rb"\b(?:from|import) +(\w+)"
ONE_RUN = threading.Lock()  # runs in one process would share torch's generator


class Parcel(NamedTuple):
    folder: Path
    files: dict[str, bytes]  # by path within it

    @classmethod
    def of(cls, folder: Path, paths: Iterable[Path]) -> Self:
        paths = [path for path in paths if path.is_file()]
        return cls(folder, {x.relative_to(folder).as_posix(): x.read_bytes() for x in paths})

    @classmethod
    def of_code(cls, folder: Path) -> Self:
        """The modules and packages that a file in this folder can import."""
        modules = cls.of(folder, folder.glob("*.py")).files
        # Any folder can be a package. Of those with no __init__.py, only imported ones count.
        imported = set(re.findall(IMPORTED, b"\n".join(modules.values())))
        for child in folder.iterdir():
            if (child / "__init__.py").is_file() or child.name.encode() in imported:
                modules |= cls.of(folder, child.rglob("*.py")).files
        return cls(folder, modules)

    def unpack(self, spare: Path) -> Path:
        """A folder that has these files. The original is preferred: it has its data beside it."""
        if self.of(self.folder, map(self.folder.joinpath, self.files)) == self:
            return self.folder
        self.write(spare)
        return spare

    def write(self, folder: Path) -> None:
        for name, content in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            storage.write(folder / name, content)
