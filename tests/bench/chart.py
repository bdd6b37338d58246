"""Draws docs/performance.svg from the CSV files that `make bench` leaves in its build folder."""

import argparse
import csv
from pathlib import Path
from typing import NamedTuple

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure


class Panel(NamedTuple):
    table: str
    cases: str
    baseline: str
    axis: str


PANELS = [
    Panel("experts", "Expert layer, tokens", "floor", "Speed, as a share of only reading the chosen experts"),
    Panel("dense", "M,N,K", "cublas_bf16", "Speed, in multiples of cuBLAS bf16"),
]
# By precision: ours is the darkest of each hue.
SERIES = {
    "w4a16": ("mxfp4-tuned W4A16", "#0b5cad"),
    "humming_w4a16": ("Humming W4A16", "#7fb2e5"),
    "triton_kernels": ("triton_kernels W4A16", "#b8c4d0"),
    "w4a8": ("mxfp4-tuned W4A8", "#c75000"),
    "humming_w4a8": ("Humming W4A8", "#f5b57f"),
}
GROUP_HEIGHT = 0.85


def draw_panel(axes: Axes, panel: Panel, rows: list[dict[str, str]]) -> None:
    """A case that failed, or a column that was not run, has no bar."""
    times = {(row["case"], row["column"]): float(row["microseconds"]) for row in rows if row["microseconds"]}
    cases = [case for case, column in times if column == panel.baseline]
    if not cases:
        raise SystemExit(f"bench-{panel.table}.csv has no times in its {panel.baseline} column")
    shown = [column for column in SERIES if any((case, column) in times for case in cases)]
    for index, column in enumerate(shown):
        bar, (label, colour) = GROUP_HEIGHT / len(shown), SERIES[column]
        speeds = {
            place + (index - (len(shown) - 1) / 2) * bar: times[case, panel.baseline] / times[case, column]
            for place, case in enumerate(cases)
            if (case, column) in times
        }
        bars = axes.barh(list(speeds), list(speeds.values()), bar, label=label, color=colour)
        axes.bar_label(bars, fmt=" %.2f", fontsize=6)
    axes.axvline(1, color="black", linewidth=0.8, zorder=0)
    axes.set_yticks(range(len(cases)), cases)
    axes.set(xlabel=panel.axis, ylabel=panel.cases, title=rows[0]["card"], ylim=(len(cases) - 0.5, -0.5))
    axes.spines[["top", "right"]].set_visible(False)


def draw(folder: Path) -> Figure:
    figure, legend = Figure(figsize=(12, 9.5), layout="constrained"), {}
    for axes, panel in zip(figure.subplots(1, len(PANELS)), PANELS, strict=True):
        with (folder / f"bench-{panel.table}.csv").open(newline="") as file:
            draw_panel(axes, panel, list(csv.DictReader(file)))
        legend |= {bars.get_label(): bars for bars in axes.containers}
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=len(SERIES), frameon=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="that of bench-experts.csv and bench-dense.csv")
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[2] / "docs/performance.svg")
    options = parser.parse_args()
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "chart"}):
        draw(options.folder).savefig(options.out, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
