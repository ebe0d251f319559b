"""Prints the tables of docs/performance.md."""

import argparse
import contextlib
import os
import platform
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any

from benchmarks import (
    calls,
    carrying,
    comparing,
    crossing,
    floor,
    grading,
    handing_in,
    helpers,
    marking,
    peers,
    watching,
    writer,
)
from benchmarks.timing import Row, table


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", metavar="PART", help="tables, or the works in them")
    parser.add_argument("--submissions", type=int, default=100, help="in the table `class`")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    works = [work for work in grading.TARGETS if work in (options.only or ())] or [*grading.TARGETS]

    def rows(measure: Callable[[Any], Iterator[Row]], cases: Iterable[Any]) -> Iterator[list[Row]]:
        for case in cases:
            with contextlib.closing(measure(case)) as runs:  # type: ignore[type-var]
                yield list(islice(runs, options.runs))

    def together(measure: Callable[[], list[Row]]) -> Iterator[tuple[Row, ...]]:
        yield from zip(*(measure() for _ in range(options.runs)), strict=True)

    parts: dict[str, Iterable[Any]] = {
        "class": rows(lambda work: grading.whole_class(work, options.submissions), works),
        "carrying": chain(rows(carrying.in_class, works), rows(carrying.under_chain, (10, 100))),
        "student": rows(grading.one_student, works),
        "floor": rows(floor.further_submission, works),
        "otter": rows(peers.against_otter, ["trivial"]),
        "dask": rows(peers.against_dask, ["trivial", "euler54"]),
        "writer": rows(writer.single_writer, works),
        "scaling": rows(grading.large_class, (400, 4000)),
        "marking": together(marking.measure),
        "receipts": ([handing_in.rush(shown, on_cluster)] for shown, on_cluster in handing_in.RUSHES),
        "results": together(handing_in.on_idle_site),
        "similar": rows(comparing.similar, (250, 1000, 2000)),
        "watch": rows(watching.after_save, watching.EDITED_CELLS),
        "calls": together(calls.measure),
        "crossing": together(crossing.measure),
        "helpers": together(helpers.measure),
    }
    if unknown := set(options.only or ()) - {*parts, *works}:
        parser.error(f"{min(unknown)!r} is none of: {', '.join([*parts, *grading.TARGETS])}")
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}", flush=True)
    for part in [part for part in options.only or parts if part in parts] or ["class"]:
        print(f"\n{part}:")
        for line in table(parts[part]):
            print(line, flush=True)


if __name__ == "__main__":
    main()
