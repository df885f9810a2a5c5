"""Fail if files of the package import each other in a circle, even inside functions."""

from graphlib import TopologicalSorter

import grimp

# These name their contents for type checkers alone, and import them on first use.
LAZY = {"golf_envs", "golf_envs.training"}

graph = grimp.build_graph("golf_envs")
imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules - LAZY}
TopologicalSorter(imports).prepare()
print(f"No import circle among {len(graph.modules)} files.")
