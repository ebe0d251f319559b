"""Prints the tables of docs/performance.md."""

import argparse
import os
import platform

from benchmarks import calls, comparing, grading, marking


def main() -> None:
    parts = [*grading.TARGETS, "scaling", "marking", "similar", "calls", "helpers"]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--submissions", type=int, default=100)
    options = parser.parse_args()
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}", flush=True)

    if assignments := [part for part in options.only if part in grading.TARGETS]:
        print(
            "\n| Work | nbgrader | pokergrade | Ratio | Target | One job | Carrying | Rerun | Same scores |"
        )
        print("|---" * 9 + "|")
        for assignment in assignments:
            print(grading.against_nbgrader(assignment, options.submissions), flush=True)
    if "scaling" in options.only:
        print("\n| Submissions | Time for each | Main process | Rerun |\n|---|---|---|---|")
        for size in (400, 4000):
            print(grading.scaling(size), flush=True)
    if "marking" in options.only:
        print("\n| Move | Median | 95th percentile | Formgrader | Ratio |\n" + "|---" * 5 + "|")
        print(*marking.measure(1000), sep="\n", flush=True)
    if "similar" in options.only:
        print("\n| Submissions | Time | For each | Memory, at its peak |\n|---|---|---|---|")
        for size in (250, 1000, 2000):
            print(comparing.similar(size), flush=True)
    if "calls" in options.only:
        print("\n| Arguments | Each call | Round trips |\n|---|---|---|")
        for work, microseconds, ratio in calls.measure():
            print(f"| {work} | {microseconds:.0f} µs | {ratio:.1f} |")
    if "helpers" in options.only:
        from benchmarks import helpers

        print("\n| Work | Peer | Ratio | Target |\n|---|---|---|---|")
        for work, peer, ratio, target in helpers.measure():
            print(f"| {work} | {peer} | {ratio:.1f} | {target:g}{'' if ratio >= target else ', MISSED'} |")


if __name__ == "__main__":
    main()
