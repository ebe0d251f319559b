"""Scores of copydetect and Dolos for each pair of scripts, under each of their settings worth trying."""

import json
import subprocess
from collections.abc import Iterator
from itertools import combinations, product
from pathlib import Path

Scores = dict[frozenset[str], float]  # by the names of two scripts

_DOLOS_SCRIPT = """
import { Dolos } from "@dodona/dolos-lib";
const [options, handOut, ...paths] = process.argv.slice(1);
const report = await new Dolos(JSON.parse(options)).analyzePaths(paths, handOut);
console.log(JSON.stringify(report.allPairs().map(
  p => [p.leftFile.path, p.rightFile.path, p.similarity, p.overlap, p.longest])));
"""


def copydetect_scores(scripts: list[Path], hand_out: Path) -> Iterator[tuple[str, Scores]]:
    """Yield a description of each setting of copydetect's, with its scores."""
    from copydetect import CodeFingerprint, compare_files

    window = 1  # This keeps every fingerprint.
    for length in (10, 15, 25, 40, 60):  # Its default is 25.
        boilerplate = list(CodeFingerprint(str(hand_out), length, window).hashes)
        fingerprints = {
            path.stem: CodeFingerprint(str(path), length, window, boilerplate) for path in scripts
        }
        overlaps: Scores = {}
        smaller_shares: Scores = {}
        larger_shares: Scores = {}
        for first, second in combinations(fingerprints, 2):
            overlap, shares, *_ = compare_files(fingerprints[first], fingerprints[second])
            pair = frozenset((first, second))
            overlaps[pair] = overlap
            smaller_shares[pair] = min(shares)
            larger_shares[pair] = max(shares)
        yield f"k = {length}, by overlap", overlaps
        yield f"k = {length}, by the smaller share", smaller_shares
        yield f"k = {length}, by the larger share", larger_shares


def dolos_scores(scripts: list[Path], hand_out: Path, home: Path) -> Iterator[tuple[str, Scores]]:
    """Yield a description of each setting of Dolos, with its scores. It is installed in `home`."""
    lengths_and_windows = [(23, 17), (40, 4), (23, 4), (15, 4), (10, 4)]
    for (length, window), max_share in product(lengths_and_windows, (0.9, 0.1, 0.03)):
        options = {
            "kgramLength": length,
            "kgramsInWindow": window,
            "maxFingerprintPercentage": max_share,
            "language": "python",
        }
        command = ["node", "--input-type=module", "-e", _DOLOS_SCRIPT, json.dumps(options)]
        rows = json.loads(subprocess.check_output([*command, hand_out, *scripts], cwd=home))
        for column, measure in enumerate(("similarity", "overlap", "longest fragment")):
            scores = {}
            for left, right, *measures in rows:
                scores[frozenset((Path(left).stem, Path(right).stem))] = measures[column]
            yield f"k = {length}, w = {window}, M = {max_share}, by {measure}", scores
