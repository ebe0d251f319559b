"""Prints the table of docs/similarity.md: how many planted copies each tool finds."""

import argparse
import importlib.util
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from autograder import Course
from autograder.authoring.handout import notebook_text
from autograder.course import CourseFolder, bundled_course
from autograder.course.plan import build_plan
from autograder.files import write_atomically
from autograder.model import Plan
from benchmarks.copies import peers
from benchmarks.copies.planting import KINDS, Planted, half_of, model_written, plant, public_solutions

_CLASSES = 5
Found = list[tuple[int, frozenset[str]]]  # pairs, each with the number of its class
Peer = Callable[[list[Path], Path], Iterator[tuple[str, peers.Scores]]]


def ours(plan: Plan, classes: list[Planted]) -> Found:
    found = []
    for number, planted in enumerate(classes):
        with tempfile.TemporaryDirectory() as folder:
            course = Course.create(folder)
            for student, cells in planted.cells.items():
                text = notebook_text(plan.notebooks[0], dict(zip(plan.reference_answers, cells, strict=True)))
                write_atomically(course.root / "submitted" / student / "euler54" / "euler54.ipynb", text)
            found += [(number, frozenset(pair.students)) for pair in course.assignment("euler54").similar()]
    return found


def at_its_best(peer: Peer, plan: Plan, classes: list[Planted]) -> tuple[str, Found]:
    """With the setting and the threshold that find most in hindsight, within the false pairs allowed."""
    scores: dict[str, list[tuple[float, bool, int, frozenset[str]]]] = defaultdict(list)
    given = "\n".join(cell.released for cell in plan.cells if cell.cell_type == "code")
    for number, planted in enumerate(classes):
        with tempfile.TemporaryDirectory() as folder:
            write_atomically(hand_out := Path(folder, "hand-out.py"), given)
            for student, cells in planted.cells.items():
                write_atomically(Path(folder, "class", f"{student}.py"), "".join(cells))
            for setting, pairs in peer(sorted(Path(folder, "class").iterdir()), hand_out):
                scores[setting] += [(s, two in planted.copies, number, two) for two, s in pairs.items() if s]
    allowed, results = sum(len(planted.cells) for planted in classes) // 100, {}
    for setting, rows in scores.items():
        false = sorted((score for score, is_copy, _, _ in rows if not is_copy), reverse=True)
        threshold = false[allowed] if len(false) > allowed else 0
        results[setting] = [(number, pair) for score, _, number, pair in rows if score > threshold]
    return max(results.items(), key=lambda item: sum(pair in classes[n].copies for n, pair in item[1]))


def print_table(classes: list[Planted], tools: dict[str, Found]) -> None:
    planted = Counter(kind for one in classes for kind in one.copies.values())
    counts = [Counter(classes[number].copies.get(pair) for number, pair in found) for found in tools.values()]
    students = sum(len(one.cells) for one in classes)
    rows = [["Copy", "Planted", *tools], ["---"] * (2 + len(tools))]
    rows += [[kind, str(planted[kind]), *(str(count[kind]) for count in counts)] for kind in KINDS]
    shares = (f"{(count.total() - count[None]) / planted.total():.1%}" for count in counts)
    rows += [["Found", str(planted.total()), *shares]]
    rows += [["False pairs for each 100 students", "", *(f"{100 * c[None] / students:.2f}" for c in counts)]]
    print("\n".join(f"| {' | '.join(row)} |" for row in rows))
    false = Counter(
        " and ".join(sorted(two)) for n, two in tools["pokergrade"] if two not in classes[n].copies
    )
    print(f"\nOur false pairs, and in how many classes: {dict(false)}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.copies", description=__doc__)
    parser.add_argument(
        "public", type=Path, help="a folder of public solutions, one .py file for each author"
    )
    parser.add_argument("--dolos", type=Path, help="a folder in which @dodona/dolos-lib is installed")
    parser.add_argument("--tuning", action="store_true", help="use the half on which the weights were chosen")
    options = parser.parse_args()
    half = 0 if options.tuning else 1
    if len(public := half_of(public_solutions(options.public), half)) < 45:
        parser.error(f"{options.public} has too few solutions to Project Euler 54. It needs 90 or more.")
    plan, written = build_plan(CourseFolder.open(bundled_course()), "euler54"), half_of(model_written(), half)
    classes = [plant(public | written, len(plan.reference_answers), seed) for seed in range(_CLASSES)]
    print(f"{len(public)} public and {len(written)} model-written solutions, ", end="")
    print(f"in {_CLASSES} classes of {len(classes[0].cells)}", flush=True)

    present: dict[str, Peer] = {}
    if importlib.util.find_spec("copydetect"):
        present["copydetect"] = peers.copydetect_scores
    else:
        print("copydetect is left out: it is not installed. It comes with the `bench` extra.")
    if options.dolos and (options.dolos / "node_modules/@dodona/dolos-lib").is_dir():
        present["Dolos"] = partial(peers.dolos_scores, home=options.dolos)
    else:
        print("Dolos is left out: --dolos names no folder in which @dodona/dolos-lib is installed.")
    tools = {"pokergrade": ours(plan, classes)}
    for name, peer in present.items():
        setting, tools[name] = at_its_best(peer, plan, classes)
        print(f"{name} does best with {setting}", flush=True)
    print_table(classes, tools)


if __name__ == "__main__":
    main()
