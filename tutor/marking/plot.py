"""The machine's scores against people's."""

import io

from tutor.marking.report import Report

MOST_LABELLED = 21  # steps of the scale; with more, a square has no room for its count


def agreement_png(agreement: Report) -> bytes:
    import numpy as np
    from matplotlib.figure import Figure

    counts, scale, half = np.array(agreement["counts"]), agreement["scale"], agreement["step"] / 2
    ends = (scale[0] - half, scale[-1] + half)
    figure = Figure(figsize=(5.2, 5.2), layout="constrained", facecolor="white")
    axes = figure.add_subplot(
        xlabel="Human score", ylabel="Machine score", title=_title(agreement["score"])
    )
    axes.imshow(counts, cmap="Blues", vmin=0, origin="lower", extent=(*ends, *ends))
    if len(scale) <= MOST_LABELLED:
        axes.set_xticks(scale, [f"{score:g}" for score in scale])
        axes.set_yticks(scale, [f"{score:g}" for score in scale])
        for score in scale:  # where the two agree
            axes.bar(
                score,
                2 * half,
                2 * half,
                score - half,
                fill=False,
                edgecolor="#555555",
                linewidth=0.8,
            )
        for machine, human in zip(*counts.nonzero(), strict=True):
            ink = "white" if counts[machine, human] > 0.65 * counts.max() else "black"
            axes.text(
                scale[human],
                scale[machine],
                counts[machine, human],
                ha="center",
                va="center",
                color=ink,
            )
    else:
        axes.plot(ends, ends, color="#555555", linewidth=0.8)
    axes.set(xlim=ends, ylim=ends)
    data = io.BytesIO()
    figure.savefig(data, format="png", dpi=200)
    return data.getvalue()


def has_plot(report: Report) -> bool:
    return bool(report["agreement"] and report["agreement"]["score"]["n"])


def _title(figures: Report) -> str:
    kappa = figures["kappa"]["value"]
    agreement = "" if kappa is None else f", weighted κ = {kappa:.2f}"
    return f"Essays by score (n = {figures['n']:,}{agreement})"
