"""Measure, and rewrite the tables and plots of book/benchmarks.md."""

import argparse
import warnings
from collections.abc import Callable

from coactlib import plot

from . import accuracy, costs, doubts, glitches, nulls, peers, report, shapes
from .problems import REGIMES
from .recordings import RECORDINGS

PARTS: dict[str, Callable[[], str]] = {
    "machine": report.machine,
    "recordings": lambda: report.recordings(
        {name: accuracy.recording(name) for name in RECORDINGS}
    ),
    "peers": lambda: report.peers(list(peers.measure())),
    "shapes": lambda: report.shapes(
        list(shapes.measure(shapes.CASES)), list(shapes.measure(shapes.HARD))
    ),
    "costs": lambda: report.costs(list(costs.measure())),
    "regimes": lambda: report.regimes(
        {name: accuracy.regime(name) for name in REGIMES}
    ),
    "doubts": lambda: report.doubts(
        {size: doubts.measure(*size) for size in doubts.SIZES}
    ),
    "ties": lambda: report.ties({rows: doubts.ties(rows) for rows in doubts.TIED_ROWS}),
    "glitches": lambda: report.glitches(list(glitches.measure())),
    "nulls": lambda: report.nulls({name: nulls.level(name) for name in nulls.NULLS}),
    "power": lambda: report.power({name: nulls.power(name) for name in nulls.WEAK}),
    "hidden": lambda: report.hidden({name: nulls.found(name) for name in nulls.HIDDEN}),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parts = parser.parse_args().only
    warnings.simplefilter("ignore")  # many methods run where they are bound to fail
    plot.use_style()
    for part in parts:
        report.publish(part, PARTS[part]())
