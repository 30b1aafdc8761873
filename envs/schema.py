"""Reads the TOML files that users write, however their editor saved them."""

import codecs
import os
import re
import tomllib
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from dicefootball.envs import storage
from dicefootball.envs.errors import InputError, one_of

MAX_BYTES, MAX_KEY_PARTS = 1_000_000, 32
PathLike = str | os.PathLike[str]

# Longest mark first: UTF-32's begins with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_INVISIBLE = str.maketrans("", "", "\u200b\ufeff\x1a")
_STRAIGHT = str.maketrans("\u201c\u201d\u2018\u2019", "\"\"''")
_QUOTED = re.compile(
    r"""( \#.*
        | "{3} [\s\S]*? (?:"{3}|\Z) | '{3} [\s\S]*? (?:'{3}|\Z)
        | (?: "(?:\\.|[^"\\\n])*+" | '[^'\n]*+'
            | ["\u201c\u201d] .*? ["\u201c\u201d] | ['\u2018\u2019] .*? ['\u2018\u2019]
          ) (?= [^\S\n]*+ (?:[],}=.\#\n\u200b\x1a]|\Z) )
        | ["'\u201c\u201d\u2018\u2019] .*  # never closed
    )""",
    re.VERBOSE,
)


def plain(text: str) -> str:
    """One spelling for a word: lower case, single spaces, British."""
    return " ".join(text.translate(_INVISIBLE).lower().split()).replace("defense", "defence")


def word(kind: str, *choices: str) -> BeforeValidator:
    """Validates a field that holds one of `choices`, in any letter case."""
    return BeforeValidator(lambda text: one_of(kind, plain(str(text)), choices))


def plain_keys(table: dict[str, Any]) -> dict[str, Any]:
    tidy: dict[str, Any] = {}
    for key, value in table.items():
        name = re.sub(r"[ -]", "_", plain(str(key)))
        if name in tidy:
            raise InputError(f"The key {name!r} is given twice.")
        tidy[name] = value
    return tidy


class Schema(BaseModel):
    """A table of a user's file. Unknown keys are refused, with the nearest known one."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)
    item_name: ClassVar[str] = "item"

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        return {one_of("key", k, cls.model_fields): v for k, v in plain_keys(table).items()}

    @classmethod
    def parse(cls, table: object, source: object) -> Self:
        try:
            return cls.model_validate(table)
        except ValidationError as error:
            raise InputError(first_problem(error, source, cls.item_name)) from None


def first_problem(error: ValidationError, source: object, item_name: str = "item") -> str:
    first = error.errors()[0]
    path = [f"{item_name} {p + 1}" if isinstance(p, int) else p for p in first["loc"]]
    if first["type"] == "value_error":
        problem = str(first["ctx"]["error"])
    elif first["type"] == "missing":
        problem = "This is missing."
    else:
        problem = f"{first['msg']}, not {first['input']!r:.80}."
    return f"{', '.join([str(source), *path])}: {problem}"


def known_version(latest: int) -> BeforeValidator:
    def check(version: object) -> object:
        if str(version) not in map(str, range(1, latest + 1)):
            raise InputError(
                f"This release reads versions up to {latest}, not {version!r}. "
                "Correct the version, or upgrade dicefootball."
            )
        return version

    return BeforeValidator(check)


def read_toml(path: PathLike) -> dict[str, Any]:
    raw = storage.read(Path(path), MAX_BYTES)
    try:
        return plain_keys(_parse(re.sub("\r+\n?", "\n", _decode(raw))))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None


def _decode(raw: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if raw.startswith(mark):
            return raw.decode(encoding)
    if b"\0" in raw[:2]:
        return raw.decode("utf-16-le" if raw[0] else "utf-16-be")
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        return raw.decode("cp1252")


def _parse(text: str) -> dict[str, Any]:
    if any(key.count(".") >= MAX_KEY_PARTS for key in re.split(r"[=,\n]", _QUOTED.sub("", text))):
        raise InputError(f"A key has more than {MAX_KEY_PARTS} dotted parts.")  # slow to parse
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        parts = _QUOTED.split(text)
        parts[::2], parts[1::2] = map(_mend_bare, parts[::2]), map(_mend_quotes, parts[1::2])
        return tomllib.loads("".join(parts).rstrip("\x1a"))


def _mend_bare(text: str) -> str:
    text = text.replace("\u00a0", " ").translate(_INVISIBLE)
    return re.sub(r"(?i)[=\[,]\s*+(true|false)\b", lambda m: m[0].lower(), text)


def _mend_quotes(text: str) -> str:
    """Straightens the quotes, and leaves what is between them."""
    if text.startswith("#") or len(text) < 2:
        return text
    return text[0].translate(_STRAIGHT) + text[1:-1] + text[-1].translate(_STRAIGHT)
