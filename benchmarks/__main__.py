"""Prints the tables of docs/performance.md, and stops if a peer gives any student another score."""

import argparse
import os
import platform
import time
from collections.abc import Callable, Iterable

from benchmarks import calls, comparing, grading, handing_in, helpers, marking, otter, watching, writer
from benchmarks.timing import Runs, table


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", metavar="TABLE", default=[], help="print just these tables")
    parser.add_argument("--works", nargs="+", choices=grading.WORKS, default=grading.WORKS, help="in `class`")
    options = parser.parse_args()
    tables: dict[str, Callable[[], Iterable[Runs]]] = {
        "class": lambda: map(grading.whole_class, options.works),
        "otter": otter.measure,
        "large": grading.large_classes,
        "writer": writer.measure,
        "marking": marking.measure,
        "receipts": handing_in.measure,
        "similar": comparing.measure,
        "watch": watching.measure,
        "calls": calls.measure,
        "helpers": helpers.measure,
    }
    if unknown := set(options.only) - tables.keys():
        parser.error(f"{min(unknown)!r} is none of: {', '.join(tables)}")

    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}", flush=True)
    began = time.monotonic()
    for name in options.only or tables:
        print(f"\n{name}:")
        for line in table(tables[name]()):
            print(line, flush=True)
    print(f"\nThat took {(time.monotonic() - began) / 60:.0f} minutes.")


if __name__ == "__main__":
    main()
