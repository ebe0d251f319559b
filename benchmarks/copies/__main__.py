"""Prints the table of docs/similarity.md: how many planted copies each tool finds."""

import argparse
import importlib.util
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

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

_CLASS_COUNT = 5  # made from each half of the solutions
_MIN_SOLUTIONS = 120
_OUR_THRESHOLD = 0.5

# Another tool. Given the scripts and the hand-out, it yields each of its settings with the scores of that.
Peer = Callable[[list[Path], Path], Iterator[tuple[str, peers.Scores]]]


class ScoredPair(NamedTuple):
    """What a tool made of two students, and the truth about them."""

    score: float
    kind_of_copy: str | None  # None for two honest works


PairsBySetting = dict[str, list[ScoredPair]]


class Tuning(NamedTuple):
    """A tool's best setting and threshold on some classes, and how many copies it finds there."""

    found: int
    threshold: float
    setting: str


class Run(NamedTuple):
    """A tool's scores on the reported classes, and the setting and threshold by which it is judged."""

    pairs_by_setting: PairsBySetting
    setting: str
    threshold: float


def our_scores(plan: Plan, classes: list[Planted]) -> list[ScoredPair]:
    """Score the classes as `similar` does, also the pairs that are too weak for it to show."""
    scored = []
    for planted in classes:
        with tempfile.TemporaryDirectory() as folder:
            course = CourseFolder.open(Course.create(folder).root)
            for student, cells in planted.cells.items():
                answers = dict(zip(plan.reference_answers, cells, strict=True))
                path = course.path("submitted", "euler54", student) / "euler54.ipynb"
                write_atomically(path, notebook_text(plan.notebooks[0], answers))
            with ClassList(course, "euler54", Listener(), None) as class_list:
                pairs = Comparison(class_list, None).pairs(min_evidence=0.1)
            for pair in pairs:
                scored.append(ScoredPair(pair.score, planted.copies.get(frozenset(pair.students))))
    return scored


def peer_scores(peer: Peer, plan: Plan, classes: list[Planted]) -> PairsBySetting:
    """Have a peer score the classes. It gets each student's answers as a script, and the hand-out's code."""
    scored: PairsBySetting = defaultdict(list)
    boilerplate = "\n".join(cell.released for cell in plan.cells if cell.cell_type == "code")
    for planted in classes:
        with tempfile.TemporaryDirectory() as folder:
            hand_out = Path(folder, "hand-out.py")
            write_atomically(hand_out, boilerplate)
            for student, cells in planted.cells.items():
                write_atomically(Path(folder, "class", f"{student}.py"), "".join(cells))
            scripts = sorted(Path(folder, "class").iterdir())
            for setting, scores in peer(scripts, hand_out):
                scored[setting] += [
                    ScoredPair(score, planted.copies.get(pair)) for pair, score in scores.items() if score
                ]
    return scored


def best_tuning(pairs_by_setting: PairsBySetting, max_false_pairs: int) -> Tuning:
    """Find the setting and the threshold that find the most copies, with no more false pairs than allowed."""
    tunings = []
    for setting, pairs in pairs_by_setting.items():
        false_scores = sorted((pair.score for pair in pairs if not pair.kind_of_copy), reverse=True)
        threshold = false_scores[max_false_pairs] + 1e-9 if len(false_scores) > max_false_pairs else 0
        found = sum(pair.score >= threshold for pair in pairs if pair.kind_of_copy)
        tunings.append(Tuning(found, threshold, setting))
    return max(tunings, key=lambda tuning: tuning.found)


def _classes_from_half(public: dict[str, str], half: int, plan: Plan) -> list[Planted]:
    solutions = half_of(public, half) | half_of(model_written(), half)
    return [plant(solutions, len(plan.reference_answers), seed) for seed in range(_CLASS_COUNT)]


def _installed_peers(dolos_home: Path | None) -> dict[str, Peer]:
    """Find the peers that can run here, and say which are left out."""
    installed: dict[str, Peer] = {}
    if importlib.util.find_spec("copydetect"):
        installed["copydetect"] = peers.copydetect_scores
    else:
        print("copydetect is left out: it is not installed. It comes with the `bench` extra.")
    if dolos_home and (dolos_home / "node_modules/@dodona/dolos-lib").is_dir():
        installed["Dolos"] = partial(peers.dolos_scores, home=dolos_home)
    else:
        print("Dolos is left out: --dolos names no folder in which @dodona/dolos-lib is installed.")
    return installed


def _column(run: Run, planted_count: int, student_count: int) -> list[str]:
    """Make a tool's column of the table."""
    pairs = run.pairs_by_setting[run.setting]
    found = Counter(pair.kind_of_copy for pair in pairs if pair.score >= run.threshold)
    false_count = found.pop(None, 0)
    with_hindsight = best_tuning(run.pairs_by_setting, student_count // 100).found
    return [
        *(str(found[kind]) for kind in KINDS),
        f"{found.total() / planted_count:.1%}",
        f"{100 * false_count / student_count:.2f}",
        f"{with_hindsight / planted_count:.1%}",
    ]


def _print_table(runs: dict[str, Run], classes: list[Planted], student_count: int) -> None:
    planted_by_kind = Counter(kind for planted in classes for kind in planted.copies.values())
    planted_count = planted_by_kind.total()
    columns = [
        [*KINDS, "Found", "False pairs for each 100 students", "Found, with hindsight"],
        [*(str(planted_by_kind[kind]) for kind in KINDS), str(planted_count), "", ""],
    ]
    columns += [_column(run, planted_count, student_count) for run in runs.values()]

    print(f"\n| Copy | Planted | {' | '.join(runs)} |")
    print("|---" * len(columns) + "|")
    for row in zip(*columns, strict=True):
        print(f"| {' | '.join(row)} |")


def main() -> None:
    """Tune each peer on one half of the solutions, and report every tool on the other half."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.copies", description=__doc__)
    parser.add_argument("public", type=Path, help="a folder of public solutions, a .py file for each author")
    parser.add_argument("--dolos", type=Path, help="a folder in which @dodona/dolos-lib is installed")
    options = parser.parse_args()
    public = public_solutions(options.public)
    if len(public) < _MIN_SOLUTIONS:
        parser.error(
            f"{options.public} has {len(public)} usable solutions, and {_MIN_SOLUTIONS} or more are needed."
        )

    plan = build_plan(CourseFolder.open(bundled_course()), "euler54")
    tuning_classes = _classes_from_half(public, 0, plan)
    reported_classes = _classes_from_half(public, 1, plan)
    student_count = sum(len(planted.cells) for planted in reported_classes)
    class_size = student_count // _CLASS_COUNT
    print(f"{len(public)} public solutions. Reported on {_CLASS_COUNT} classes of {class_size}.", flush=True)

    peer_runs = {}
    for name, peer in _installed_peers(options.dolos).items():
        tuning = best_tuning(peer_scores(peer, plan, tuning_classes), student_count // 100)
        print(f"{name} is tuned to {tuning.setting}, from {tuning.threshold:.3g}", flush=True)
        peer_runs[name] = Run(peer_scores(peer, plan, reported_classes), tuning.setting, tuning.threshold)
    our_run = Run({"": our_scores(plan, reported_classes)}, "", _OUR_THRESHOLD)
    _print_table({"pokergrade": our_run, **peer_runs}, reported_classes, student_count)


if __name__ == "__main__":
    main()
