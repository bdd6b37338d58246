"""Fails where the includes between the product's folders form a cycle, and names one include for each step.

It reads every source, whatever files it is given, since a cycle may pass through any of them.
"""

import graphlib
import itertools
import re
import sys
from pathlib import Path

SOURCE_FOLDERS = ("kernels", "lib", "tuner")
INCLUDE_PATH = ("lib", "kernels", "tuner", "tuner/harness")  # as in build.ninja
ENDINGS = (".c", ".h", ".hip", ".cu")


def find_includes() -> dict[Path, dict[Path, str]]:
    """For each folder, the other folders that it includes, each with an example."""
    graph: dict[Path, dict[Path, str]] = {}
    for source in sorted(itertools.chain.from_iterable(Path(top).rglob("*") for top in SOURCE_FOLDERS)):
        if source.suffix not in ENDINGS:
            continue
        for name in re.findall(r'^\s*#\s*include\s*"(.*?)"', source.read_text(), re.MULTILINE):
            places = (Path(folder, name) for folder in (source.parent, *INCLUDE_PATH))
            header = next((place for place in places if place.exists()), source)
            folder = header.resolve().parent.relative_to(Path.cwd())
            if folder != source.parent:
                graph.setdefault(source.parent, {})[folder] = f"{source} includes {name}"
    return graph


def main() -> None:
    graph = find_includes()
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        steps = [graph[includer][included] for included, includer in itertools.pairwise(error.args[1])]
        sys.exit("\n  ".join(["Folders include each other:", *steps]))


if __name__ == "__main__":
    main()
