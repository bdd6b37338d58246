"""Draws docs/performance.svg from the bench.csv that `make bench` leaves in its build folder."""

import argparse
import csv
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

BASELINE = "cublas_bf16"
SERIES = {
    "w4a4": ("mxfp4-tuned", "#0b5cad"),
    "cublaslt_fp8": ("cuBLASLt FP8", "#e69f00"),
    "triton": ("Triton dot_scaled", "#999999"),
}
BAR = 0.27


def draw(rows):
    figure = Figure(figsize=(7.5, 6), layout="constrained")
    axes = figure.subplots()
    for index, (column, (label, colour)) in enumerate(SERIES.items()):
        places = [place + (index - 1) * BAR for place in range(len(rows))]
        speeds = [float(row[BASELINE]) / float(row[column]) for row in rows]
        axes.bar_label(axes.barh(places, speeds, BAR, label=label, color=colour), fmt=" %.2f", fontsize=7)
    axes.axvline(1, color="black", linewidth=0.8, zorder=0)
    axes.set_yticks(range(len(rows)), [row["shape"] for row in rows])
    axes.invert_yaxis()
    axes.set(xlabel="Speed, in multiples of cuBLAS bf16", ylabel="M,N,K", title=rows[0]["card"])
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    return figure


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    rows = list(csv.DictReader(parser.parse_args().results.read_text().splitlines()))
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "chart"}):
        draw(rows).savefig(
            Path(__file__).parents[2] / "docs/performance.svg", metadata={"Date": None, "Creator": None}
        )


if __name__ == "__main__":
    main()
