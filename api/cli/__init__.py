"""The command line: a thin layer over the functions of the same names."""

import sys

from dicefootball.cli.app import app
from dicefootball.support.errors import InputError
from dicefootball.support.text import printable


def main(arguments: list[str] | None = None) -> None:
    try:
        status = app(arguments, prog_name="dicefootball", standalone_mode=False)
    except InputError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.strerror or error}: {error.filename}" if error.filename else str(error))
    except MemoryError as error:
        _fail(f"Out of memory. {error}")
    except Exception as error:
        if not hasattr(error, "format_message"):  # as Typer's usage errors have
            raise
        _fail(f"{error.format_message()} See dicefootball --help.")
    if status:
        sys.exit(status)


def _fail(message: str) -> None:
    print(f"error: {printable(' '.join(message.split()))}", file=sys.stderr)
    sys.exit(2)
