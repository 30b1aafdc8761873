"""How Sphinx builds the manual. Run it with `make docs`."""

import sys
from importlib.metadata import version as version_of
from pathlib import Path

# All that only the site needs is in this folder, so that the pages stay plain Markdown.
sys.path.insert(0, str(Path(__file__).with_name("_site")))

project = "dicefootball"
release = version_of(project)

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
extensions += ["site_pages", "site_reference"]
source_suffix = {".md": "markdown", ".myst": "markdown"}
myst_heading_anchors = 3
default_role = "code"  # so that a docstring's `name` reads as it does in Markdown

autodoc_member_order = "bysource"
autodoc_typehints = "description"
autodoc_typehints_description_target = "documented_params"
napoleon_use_ivar = True
python_use_unqualified_type_names = True

# Every type of ours must lead to its entry. Other libraries' types and type variables have none.
nitpicky = True
nitpick_ignore_regex = [
    ("py:.*", r"(collections|gymnasium|jax|numpy|os|pathlib|typing)\..*|ArrayLike"),
    ("py:.*", r"dicefootball\..*\.[A-Z]"),
]

html_theme = "furo"
html_title = f"{project} {release}"
html_show_copyright = False
html_copy_source = False
html_static_path = ["_site/manual.css"]
html_css_files = ["manual.css"]
