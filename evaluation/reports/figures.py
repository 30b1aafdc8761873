"""Draws every figure of ours, in one style."""

import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import matplotlib as mpl
import matplotlib.style
from matplotlib.figure import Figure

from dicefootball.support.text import printable


@contextmanager
def _style() -> Iterator[None]:
    """The user's own style changes nothing.

    Labels are never read as mathematics, and are left as text for the browser's fonts.
    """
    with matplotlib.style.context("default"), warnings.catch_warnings():
        mpl.rc("text", parse_math=False)
        mpl.rc("svg", fonttype="none", hashsalt="0")
        mpl.rc("font", size=9)
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def short(text: str, width: int) -> str:
    """A label that fits a figure. Its end is kept, since a path's or a percentage's says most."""
    text, head = printable(text), (width - 1) // 2
    return text if len(text) <= width else f"{text[:head]}…{text[head + 1 - width :]}"


def drawn(draw: Callable[[], Figure], kind: str) -> bytes:
    """As a "png" or an "svg" file."""
    picture = io.BytesIO()
    with _style():
        # With no date in it, the same figure is the same file.
        metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        draw().savefig(picture, format=kind, dpi=120, metadata=metadata)
    return picture.getvalue()
