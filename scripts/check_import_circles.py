"""Fail if files of the package import each other in a circle, even inside functions."""

from graphlib import TopologicalSorter

import grimp

graph = grimp.build_graph("golf_envs", exclude_type_checking_imports=True)
imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
TopologicalSorter(imports).prepare()
print(f"No import circle among {len(graph.modules)} files.")
