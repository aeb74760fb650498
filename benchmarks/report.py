"""Turn measurements into the tables and plots of the benchmarks appendix."""

import os
import platform
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from cpuinfo import get_cpu_info

from coactlib._stats import Array

from .costs import Cost
from .glitches import SET_UPS
from .peers import Row
from .shapes import Result

PAGE = Path(__file__).parents[1] / "book" / "benchmarks.md"
PACKAGES = ["numpy", "scipy", "numba", "scikit-learn", "python-picard", "cca-zoo"]
PACKAGES += ["multiviewica", "independent-vector-analysis", "pyriemann"]


def publish(name: str, table: str) -> None:
    """Print a table, and put it between its two markers on the page."""
    print(f"\n{table}", flush=True)
    marker = f"<!-- measured: {name} -->"
    before, _, after = PAGE.read_text(encoding="utf-8").split(marker)
    PAGE.write_text(f"{before}{marker}\n\n{table}\n\n{marker}{after}", encoding="utf-8")


def machine() -> str:
    """Describe the hardware and the versions."""
    versions = ", ".join(f"{name} {version(name)}" for name in PACKAGES)
    return (
        f"{get_cpu_info()['brand_raw']}, {os.cpu_count()} cores, {platform.system()} "
        f"{platform.machine()}, Python {platform.python_version()}, {versions}."
    )


def recordings(results: dict[str, dict[str, float]]) -> str:
    """Return the table of held-out dependence, and our share of the better baseline."""

    def cells(scores: dict[str, float]) -> list[str]:
        share = scores["coactlib"] / max(scores["CCA"], scores["ICA + matching"])
        return ["–" if np.isnan(x) else f"{x:.2f}" for x in [*scores.values(), share]]

    methods = list(next(iter(results.values())))
    rows = ([name, *cells(scores)] for name, scores in results.items())
    return _table(["Recording", *methods, "Share"], rows)


def peers(rows: list[Row]) -> str:
    """Plot each peer's time over ours, and return the table."""
    rivals = [row for row in rows if row.ratio]
    _, ax = plt.subplots(figsize=(7, 3.8))
    labels = [f"{row.work}: {row.method}" for row in rivals]
    ratios = np.array([row.ratio for row in rivals])
    ax.barh(labels, ratios - 1, left=1, color=np.where(ratios > 1, "C0", "C1"))
    ax.axvline(1, color="0.5", linewidth=1)
    ax.set(xscale="log", xlim=(0.5, None), xlabel="The peer's time over coactlib's")
    ax.xaxis.set_major_formatter("{x:g}×")
    ax.invert_yaxis()
    _save("peers")

    def cells(row: Row) -> list[str]:
        over = "over " if row.timed.result is None else ""
        time = f"{over}{_digits(row.timed.seconds)} ({row.timed.threads or 'all'})"
        if not row.ratio:
            return [f"**{row.work}**", row.method, time, row.quality, ""]
        return ["", row.method, time, row.quality, f"{over}{_digits(row.ratio)}×"]

    header = ["Work", "Method", "Seconds (threads)", "Quality", "Ratio"]
    return _table(header, map(cells, rows))


def shapes(usual: list[Result], hard: list[Result]) -> str:
    """Return a summary, a table for each estimator, and one of the hard cases."""

    def cells(result: Result) -> list[str]:
        case, fit, transform = result
        shrinkage = f"shrinkage {case.shrinkage}" if case.shrinkage else ""
        words = ["{:,} × {:,}".format(*case.shape), case.kind, shrinkage]
        times = [_digits(1000 * seconds) for seconds in fit]
        ratios = [f"{peer / ours:.2f}×" for ours, peer in (fit, transform)]
        return [
            ", ".join(filter(None, words)),
            str(case.n_components or "all"),
            *times,
            *ratios,
        ]

    def table(title: str, results: list[Result]) -> str:
        header = [title, "Components", "Our fit (ms)", "Peer's fit (ms)", "`fit`"]
        return _table([*header, "`transform`"], map(cells, results))

    def summary(name: str, results: list[Result], *estimators: str) -> list[str]:
        times = [r.fit for r in results if r.case.estimator in estimators]
        ratios = np.array([peer / ours for ours, peer in times if peer >= 0.005])
        mean = np.exp(np.log(ratios).mean())
        return [name, str(len(ratios)), f"{mean:.2f}×", f"{ratios.min():.2f}×"]

    doubles = [result for result in usual if result.case.kind != "float32"]
    summaries = [
        summary("`PCA` in float64", doubles, "PCA"),
        summary("`CCA` in float64", doubles, "CCA"),
        summary("Both", doubles, "PCA", "CCA"),
        summary("Both, with float32", usual, "PCA", "CCA"),
        summary("Both, with float32 and the hard cases", usual + hard, "PCA", "CCA"),
    ]
    header = [
        "Fits that take the peer 5 ms or more",
        "Fits",
        "Geometric mean",
        "Lowest",
    ]
    tables = [
        table(f"`{name}`", [r for r in usual if r.case.estimator == name])
        for name in dict.fromkeys(result.case.estimator for result in usual)
    ]
    tables.append(table("`PCA`, hard cases", hard))
    return "\n\n".join([_table(header, summaries), *tables])


def costs(rows: list[Cost]) -> str:
    """Return the table of costs."""
    cells = ([cost.name, _digits(cost.value) + cost.unit] for cost in rows)
    return _table(["What", "Measured"], cells)


def regimes(results: dict[str, dict[str, tuple[int, float]]]) -> str:
    """Plot the counts of right fits, and return the tables of their errors."""
    methods = list(next(iter(results.values())))
    counts = np.array(
        [[count for count, _ in row.values()] for row in results.values()]
    )
    _, ax = plt.subplots(figsize=(7, 4))
    ax.imshow(counts, cmap="Blues", vmin=0, aspect="auto")
    for (y, x), count in np.ndenumerate(counts):
        ink = "white" if count > counts.max() / 2 else "black"
        ax.text(x, y, str(count), ha="center", va="center", color=ink)
    ax.set_xticks(range(len(methods)), methods, rotation=30, ha="right")
    ax.set_yticks(range(len(results)), list(results))
    ax.set(xlabel="Method", ylabel="Sources")
    _save("regimes")

    def table(shown: list[str]) -> str:
        cells = {name: [row[m] for m in shown] for name, row in results.items()}
        rows = (
            [name, *(f"{n} ({isi:.3f})" if n else "0" for n, isi in row)]
            for name, row in cells.items()
        )
        return _table(["Sources", *shown], rows)

    middle = len(methods) // 2  # one table would be too wide for the page
    return f"{table(methods[:middle])}\n\n{table(methods[middle:])}"


def doubts(results: dict[tuple[int, int], Array]) -> str:
    """Return the table of false and missing warnings, by rows and views."""

    def share(flags: Array) -> str:
        return f"{flags.mean():.1%} of {len(flags):,}" if len(flags) else "no cases"

    def cells(recovery: Array, named: Array) -> list[str]:
        missed = (1 - named[recovery <= level] for level in (0.95, 0.9))
        return [share(named[recovery > 0.95]), *map(share, missed)]

    rows = [[f"{T:,}", str(n), *cells(*found)] for (T, n), found in results.items()]
    rows.append(["All", "", *cells(*np.hstack(list(results.values())))])
    header = ["Rows", "Views", "Named, above 0.95", "Unnamed, below 0.95"]
    return _table([*header, "Unnamed, below 0.9"], rows)


def ties(results: dict[int, Array]) -> str:
    """Return the table of ties that went unnamed, by rows."""
    rows = [[f"{T:,}", f"{1 - x.mean():.1%} of {len(x)}"] for T, x in results.items()]
    return _table(["Rows", "Ties unnamed"], rows)


def glitches(results: list[tuple[str, float, list[int]]]) -> str:
    """Return the table of data sets whose sources survive each fault."""
    rows = [[fault, f"{share:.0%}", *map(str, ok)] for fault, share, ok in results]
    return _table(["Fault", "Share", *SET_UPS], rows)


def nulls(results: dict[str, Array]) -> str:
    """Plot the distribution of the raw p-values, and return the rejection rates."""
    fig, axes = plt.subplots(3, 4, figsize=(7, 4.6), sharex=True, sharey=True)
    for ax, (name, pvalues) in zip(axes.flat, results.items(), strict=False):
        ax.hist(pvalues[0, :, 0].ravel(), bins=20, range=(0, 1), density=True)
        ax.axhline(1, color="0.1", linewidth=1, linestyle="--")
        ax.set_title(name.capitalize(), fontsize=8)
    for ax in axes.flat[len(results) :]:
        ax.set_visible(False)
    fig.supxlabel("Raw p-value")
    fig.supylabel("Density")
    _save("nulls")

    def rates(pvalues: Array) -> list[str]:
        alarms = (pvalues[:, :, 1] <= 0.05).any(axis=-1)
        return [f"{rate:.1%}" for rate in alarms.mean(axis=1)]

    rows = ([name, *rates(pvalues)] for name, pvalues in results.items())
    return _table(["Uncoupled views with", "`CoactivatedICA`", "`CCA`"], rows)


def power(results: dict[str, dict[str, float]]) -> str:
    """Return the table of how often each null finds a weak coupling."""
    rows = (
        [name, *(f"{rate:.0%}" for rate in rates.values())]
        for name, rates in results.items()
    )
    return _table(["Weak coupling", '`null="blocks"`', '`null="shift"`'], rows)


def hidden(results: dict[str, list[int]]) -> str:
    """Return the table of how often a strong but hidden coupling is found."""
    rows = ([name, *map(str, counts)] for name, counts in results.items())
    return _table(["Strong coupling", "`CoactivatedICA`", "`CCA`"], rows)


def _save(name: str) -> None:
    plt.savefig(PAGE.parent / "_static" / f"benchmark-{name}.png", dpi=130)
    plt.close()


def _digits(value: float) -> str:
    return f"{value:#.3g}".rstrip(".") if value < 999 else f"{value:,.0f}"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
