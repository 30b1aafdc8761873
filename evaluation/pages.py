"""What our reports share: one offline page, with its figures inside it as SVG."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jinja2
import matplotlib as mpl
import matplotlib.style
from matplotlib.figure import Figure

from dicefootball.evaluation.markup import figure
from dicefootball.support.text import printable
from dicefootball.support.version import VERSION


def page(template: Path, drawings: dict[str, str], **facts: Any) -> str:
    """The template extends page.html, and finds each drawing's address in `images`."""
    jinja = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, Path(__file__).parent]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    jinja.filters |= {"printable": printable, "figure": figure}
    images = {
        name: f"data:image/svg+xml;base64,{base64.b64encode(text.encode()).decode()}"
        for name, text in drawings.items()
    }
    return jinja.get_template(template.name).render(images=images, version=VERSION, **facts)


@contextmanager
def style() -> Iterator[None]:
    """Every figure is made and saved inside this, so that the user's own style changes nothing.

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


def svg(figure: Figure, crop: bool = True) -> str:
    text = io.StringIO()
    metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
    figure.savefig(text, format="svg", bbox_inches="tight" if crop else None, metadata=metadata)
    return text.getvalue()
