"""Scores of copydetect and Dolos for each pair of scripts, under each of their settings worth trying."""

import json
import subprocess
from collections.abc import Iterator
from itertools import combinations, product
from pathlib import Path

Scores = dict[frozenset[str], float]

_DOLOS = """
import { Dolos } from "@dodona/dolos-lib";
const [options, handOut, ...paths] = process.argv.slice(1);
const report = await new Dolos(JSON.parse(options)).analyzePaths(paths, handOut);
console.log(JSON.stringify(report.allPairs().map(
  p => [p.leftFile.path, p.rightFile.path, p.similarity, p.overlap, p.longest])));
"""


def copydetect_scores(scripts: list[Path], hand_out: Path) -> Iterator[tuple[str, Scores]]:
    from copydetect import CodeFingerprint, compare_files

    for length in (10, 15, 25, 40, 60):  # its default is 25. A window of 1 keeps every fingerprint.
        boilerplate = list(CodeFingerprint(str(hand_out), length, 1).hashes)
        prints = {path.stem: CodeFingerprint(str(path), length, 1, boilerplate) for path in scripts}
        found = {frozenset(two): compare_files(*map(prints.get, two))[:2] for two in combinations(prints, 2)}
        yield f"k = {length}, by overlap", {pair: size for pair, (size, _) in found.items()}
        for name, pick in (("smaller", min), ("larger", max)):
            yield f"k = {length}, by the {name} share", {pair: pick(two) for pair, (_, two) in found.items()}


def dolos_scores(scripts: list[Path], hand_out: Path, home: Path) -> Iterator[tuple[str, Scores]]:
    """`home` is a folder in which the package is installed."""
    for (length, window), most in product([(23, 17), (40, 4), (23, 4), (15, 4), (10, 4)], (0.9, 0.1, 0.03)):
        options = {"kgramLength": length, "kgramsInWindow": window, "maxFingerprintPercentage": most}
        command = ["node", "--input-type=module", "-e", _DOLOS, json.dumps(options | {"language": "python"})]
        rows = json.loads(subprocess.check_output([*command, hand_out, *scripts], cwd=home))
        for column, measure in enumerate(("similarity", "overlap", "longest fragment"), 2):
            scores = {frozenset(Path(path).stem for path in row[:2]): row[column] for row in rows}
            yield f"k = {length}, w = {window}, M = {most}, by {measure}", scores
