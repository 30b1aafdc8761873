"""Reads what dicefootball prints and writes, and compares it with what a release gave."""

import csv
import io
import json
from contextlib import redirect_stdout
from pathlib import Path

import pytest

from dicefootball.cli import main

# Wording, timings and versions may change, so only their type is pinned.
WORDING = {"about", "situation", "moment", "plays", "best", "reading"}
LOOSE = {*WORDING, "seconds", "versions", "dicefootball"}


def cli(command):
    """What the command prints."""
    with redirect_stdout(io.StringIO()) as printed:
        main(command.split())
    return printed.getvalue()


def read(path):
    path = Path(path)
    text = path.read_text("utf-8")
    if path.suffix == ".csv":
        rows = csv.DictReader(io.StringIO(text))
        return [{column: number(cell) for column, cell in row.items()} for row in rows]
    if path.suffix == ".jsonl":
        return [json.loads(line) for line in text.splitlines()]
    return json.loads(text)


def number(cell):
    try:
        return float(cell)
    except ValueError:
        return cell


def assert_kept(then, now, where=""):
    """Whatever was there then is there now, with its value. Keys may have been added."""
    if isinstance(then, dict):
        assert then.keys() <= now.keys(), where
        for key, value in then.items():
            if key in LOOSE:
                assert type(now[key]) is type(value), f"{where}/{key}"
            elif key == "version":
                assert now[key] >= value, f"{where}/{key}"
            else:
                assert_kept(value, now[key], f"{where}/{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), where
        for place, value in enumerate(then):
            assert_kept(value, now[place], f"{where}/{place}")
    elif isinstance(then, float):
        assert now == pytest.approx(then, rel=1e-5, abs=1e-6), where
    else:
        assert now == then, where
