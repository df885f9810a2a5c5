"""Sphinx's settings for `make docs`."""

from typing import Any

import golf_envs

project, release, copyright = "golf-envs", golf_envs.__version__, "The golf-envs project"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_heading_anchors = 4
default_role = "code"
highlight_language = "none"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
autodoc_inherit_docstrings = False
napoleon_use_param = False
html_theme = "furo"
html_title = f"golf-envs {release}"
html_copy_source = False
html_static_path = ["static"]
html_css_files = ["manual.css"]


def list_public_names(_: Any, page: str, source: list[str]) -> None:
    """Fill the API page from each package's `__all__`, so that no name can be left out."""
    from importlib import import_module
    from inspect import isclass

    if page != "api":
        return
    for package in (
        "golf_envs",
        "golf_envs.training",
        "golf_envs.recording",
        "golf_envs.openspiel",
    ):
        module, entries = import_module(package), []
        for name in module.__all__:
            if isclass(value := getattr(module, name)):
                # Members inherited from our own classes are listed, and the libraries' are not.
                others = [each for each in value.__mro__ if "golf_envs" not in each.__module__]
                inherited = ", ".join(each.__name__ for each in others)
                options = f"\n   :members:\n   :inherited-members: {inherited}"
                entries.append(f".. autoclass:: {package}.{name}{options}")
            else:
                entries.append(f".. autofunction:: {package}.{name}")
        source[0] += f"\n## {package}\n\n```{{eval-rst}}\n" + "\n\n".join(entries) + "\n```\n"


def setup(app: Any) -> None:
    app.connect("source-read", list_public_names)
