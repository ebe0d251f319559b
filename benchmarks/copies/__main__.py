"""Prints the table of docs/similarity.md: how many planted copies each tool finds."""

import argparse
import importlib.util
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from autograder import Course, Listener
from autograder.authoring.handout import notebook_text
from autograder.course import CourseFolder, bundled_course
from autograder.course.plan import build_plan
from autograder.files import write_atomically
from autograder.grading.class_list import ClassList
from autograder.model import Plan
from autograder.similarity.pairs import Comparison
from benchmarks.copies import peers
from benchmarks.copies.planting import KINDS, Planted, half_of, model_written, plant, public_solutions

_CLASSES = 5
_OUR_THRESHOLD = 0.5
Rows = list[tuple[float, str | None]]  # each pair's score, and its kind of copy if it is one
Peer = Callable[[list[Path], Path], Iterator[tuple[str, peers.Scores]]]


def our_rows(plan: Plan, classes: list[Planted]) -> Rows:
    """Also of the pairs that `similar` would not show."""
    rows: Rows = []
    for planted in classes:
        with tempfile.TemporaryDirectory() as folder:
            course = CourseFolder.open(Course.create(folder).root)
            for student, cells in planted.cells.items():
                text = notebook_text(plan.notebooks[0], dict(zip(plan.reference_answers, cells, strict=True)))
                write_atomically(course.path("submitted", "euler54", student) / "euler54.ipynb", text)
            with ClassList(course, "euler54", Listener(), None) as everyone:
                pairs = Comparison(everyone, None).pairs(least=0.1)
            rows += [(pair.score, planted.copies.get(frozenset(pair.students))) for pair in pairs]
    return rows


def peer_rows(peer: Peer, plan: Plan, classes: list[Planted]) -> dict[str, Rows]:
    """By setting. A peer gets each student's answers as a script, and the hand-out's code as boilerplate."""
    rows: dict[str, Rows] = defaultdict(list)
    given = "\n".join(cell.released for cell in plan.cells if cell.cell_type == "code")
    for planted in classes:
        with tempfile.TemporaryDirectory() as folder:
            write_atomically(hand_out := Path(folder, "hand-out.py"), given)
            for student, cells in planted.cells.items():
                write_atomically(Path(folder, "class", f"{student}.py"), "".join(cells))
            for setting, pairs in peer(sorted(Path(folder, "class").iterdir()), hand_out):
                rows[setting] += [(score, planted.copies.get(pair)) for pair, score in pairs.items() if score]
    return rows


def best_of(settings: dict[str, Rows], allowed: int) -> tuple[int, float, str]:
    """The most copies found with no more than `allowed` false pairs, and by which threshold and setting."""
    results = []
    for setting, rows in settings.items():
        false = sorted((score for score, kind in rows if not kind), reverse=True)
        threshold = false[allowed] + 1e-9 if len(false) > allowed else 0
        results.append((sum(score >= threshold for score, kind in rows if kind), threshold, setting))
    return max(results, key=lambda result: result[0])


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.copies", description=__doc__)
    parser.add_argument("public", type=Path, help="a folder of public solutions, a .py file for each author")
    parser.add_argument("--dolos", type=Path, help="a folder in which @dodona/dolos-lib is installed")
    options = parser.parse_args()
    if len(public := public_solutions(options.public)) < 120:
        parser.error(f"{options.public} has {len(public)} usable solutions, and 120 or more are needed.")
    plan = build_plan(CourseFolder.open(bundled_course()), "euler54")
    halves = [half_of(public, half) | half_of(model_written(), half) for half in (0, 1)]
    tuning, reported = (
        [plant(one, len(plan.reference_answers), n) for n in range(_CLASSES)] for one in halves
    )
    students = sum(len(planted.cells) for planted in reported)
    print(
        f"{len(public)} public solutions. Reported on {_CLASSES} classes of {students // _CLASSES}.",
        flush=True,
    )

    present: dict[str, Peer] = {}
    if importlib.util.find_spec("copydetect"):
        present["copydetect"] = peers.copydetect_scores
    else:
        print("copydetect is left out: it is not installed. It comes with the `bench` extra.")
    if options.dolos and (options.dolos / "node_modules/@dodona/dolos-lib").is_dir():
        present["Dolos"] = partial(peers.dolos_scores, home=options.dolos)
    else:
        print("Dolos is left out: --dolos names no folder in which @dodona/dolos-lib is installed.")
    tools = {}
    for name, peer in present.items():
        _, threshold, setting = best_of(peer_rows(peer, plan, tuning), students // 100)
        print(f"{name} is tuned to {setting}, from {threshold:.3g}", flush=True)
        tools[name] = peer_rows(peer, plan, reported), setting, threshold
    tools = {"pokergrade": ({"": our_rows(plan, reported)}, "", _OUR_THRESHOLD), **tools}

    planted = Counter(kind for one in reported for kind in one.copies.values())
    print(f"\n| Copy | Planted | {' | '.join(tools)} |\n{'|---' * (2 + len(tools))}|")
    columns = [[*KINDS, "Found", "False pairs for each 100 students", "Found, with hindsight"]]
    columns += [[*(str(planted[kind]) for kind in KINDS), str(planted.total()), "", ""]]
    for settings, setting, threshold in tools.values():
        found = Counter(kind for score, kind in settings[setting] if score >= threshold)
        false, hindsight = found.pop(None, 0), best_of(settings, students // 100)[0]
        share, best = (f"{count / planted.total():.1%}" for count in (found.total(), hindsight))
        columns += [[*(str(found[kind]) for kind in KINDS), share, f"{100 * false / students:.2f}", best]]
    print("\n".join(f"| {' | '.join(row)} |" for row in zip(*columns, strict=True)))


if __name__ == "__main__":
    main()
