"""Build the manual from the repository's root: `sphinx-build -c docs . out/manual`."""

import re
from pathlib import Path
from typing import Any

import bnspkid

project = "bnspkid"
release = bnspkid.__version__
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "sphinx.ext.napoleon"]

# The root is the source folder, so that a link works both here and where the files are browsed.
root_doc = "docs/index"
include_patterns = [
    "README.md",
    "CHANGELOG.md",
    "docs/*.md",
    "docs/*.rst",
    "examples/README.md",
    "examples/notebooks/*.ipynb",
    "recipes/*/README.md",
]
myst_heading_anchors = 3
suppress_warnings = ["misc.highlighting_failure"]  # such as for csv blocks
nb_execution_timeout = 900  # the first notebook downloads models
nb_execution_raise_on_error = True

default_role = "code"
autodoc_default_options = {"members": True, "member-order": "bysource"}
autodoc_typehints = "none"  # the docstrings give shapes and units, which bare NDArrays do not
autosummary_generate = False
add_module_names = False

html_theme = "furo"
html_title = f"bnspkid {release}"
html_show_copyright = False


def _folder_links(app: Any, page: str, source: list[str]) -> None:
    """Send a link to a folder to its README; one to any other folder becomes plain text."""

    def mended(link: re.Match[str]) -> str:
        folder = Path(app.srcdir, page).parent / link[2]
        if not folder.is_dir():
            return link[0]
        return f"[{link[1]}]({link[2]}/README.md)" if (folder / "README.md").exists() else link[1]

    source[0] = re.sub(r"\[([^][]+)\]\(([\w./-]+)\)", mended, source[0])


def setup(app: Any) -> None:
    app.connect("source-read", _folder_links)
