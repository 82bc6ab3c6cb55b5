"""Draws each case as a dot: against the best peer, PyTorch eager and the floor."""

from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from compare import STORED_DEVICE, Score

Families = dict[str, list[Score]]

WIN, LOSS, NEUTRAL, INK = "#0969da", "#d1490b", "#57606a", "#1f2328"
STYLE = {
    "font.size": 9.5,
    "axes.titlesize": 9.5,
    "text.color": INK,
    "figure.constrained_layout.w_pad": 0.08,
    "figure.constrained_layout.h_pad": 0.08,
    "svg.hashsalt": "wavekit",  # Without it, the file's ids are random.
}


def draw_panel(axes: Axes, families: Families, ratio: str, title: str) -> None:
    for row, scores in enumerate(families.values()):
        if row % 2 == 0:
            axes.axhspan(row - 0.5, row + 0.5, color="#f0f2f5", linewidth=0, zorder=0)
        values = sorted(each.ratios[ratio] for each in scores)
        # Neighbours take turns among five heights, so that they don't hide each other.
        heights = [row + ((2 * i + 2) % 5 - 2) * 0.14 for i in range(len(values))]
        colours = [NEUTRAL if ratio == "share" else LOSS if v < 1 else WIN for v in values]
        axes.scatter(values, heights, s=17, c=colours, edgecolors="white", linewidths=0.4, zorder=3)
    axes.axvline(1, color=INK, linewidth=0.8, zorder=2)
    axes.set_title(title)
    axes.grid(axis="x", color="#d8dee4", linewidth=0.6)
    axes.set_axisbelow(True)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def draw_ratios(axes: Axes, families: Families, ratio: str, title: str, base: int) -> None:
    draw_panel(axes, families, ratio, title)
    values = [each.ratios[ratio] for scores in families.values() for each in scores]
    axes.set_xscale("log")
    axes.minorticks_off()
    ticks = [base**power for power in range(8)]
    axes.set_xticks(ticks, [f"{tick}\N{MULTIPLICATION SIGN}" for tick in ticks])
    axes.set_xlim(min(*values, 1) / 1.2, max(values) * 1.2)


def write_losses(axes: Axes, families: Families) -> None:
    axes.set_title("Slower than\nthe best peer")
    axes.set_axis_off()
    for row, scores in enumerate(families.values()):
        lags = [1 / each.ratios["x best"] - 1 for each in scores if each.ratios["x best"] < 1]
        text = f"{len(lags)} of {len(scores)}" + (f", by up to {max(lags):.1%}" if lags else "")
        axes.text(0, row, text, color=LOSS if lags else NEUTRAL, verticalalignment="center")


def make_figure(families: Families) -> Figure:
    # An opaque background reads the same on a light page and a dark one.
    figure = Figure(figsize=(10, 5.2), layout="constrained", facecolor="white")
    best, losses, eager, floor = figure.subplots(1, 4, sharey=True, width_ratios=[8, 5, 5, 5])
    draw_ratios(best, families, "x best", "Speed over\nthe best peer's", base=2)
    write_losses(losses, families)
    draw_ratios(eager, families, "x eager", "Speed over\nPyTorch eager's", base=4)
    draw_panel(floor, families, "share", "Share of the floor\n(a plain copy's speed)")
    floor.set_xticks([0, 0.5, 1], ["0", "50%", "100%"])
    best.set_yticks(range(len(families)), [name.replace("`", "") for name in families])
    best.set_ylim(len(families) - 0.5, -0.5)
    count = sum(map(len, families.values()))
    figure.suptitle(f"WaveKit on an {STORED_DEVICE}: a dot for each of {count} workloads")
    dots = [Line2D([], [], color=colour, marker="o", linestyle="") for colour in (WIN, LOSS)]
    labels = ["WaveKit is faster", "WaveKit is slower"]
    figure.legend(dots, labels, loc="outside lower center", ncols=2, frameon=False)
    return figure


def draw(families: Families, path: Path) -> None:
    with matplotlib.rc_context(STYLE):
        make_figure(families).savefig(path, metadata={"Date": None, "Creator": None})
