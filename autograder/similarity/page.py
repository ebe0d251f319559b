"""The page for staff: clusters, and each pair side by side with its evidence in words."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from textwrap import shorten

from autograder.files import write_atomically
from autograder.grading.class_list import ClassList
from autograder.notes import listed
from autograder.similarity.gathering import Contributor
from autograder.similarity.pairs import Comparison, Pair, Pairs, clusters_in
from autograder.similarity.traits import Kind, Passage, Trait, traits_of
from autograder.similarity.works import MOST_CHARACTERS
from autograder.views.pages import render

_MOST_SHOWN = 100  # pairs side by side. Past that, only those that bring in someone new.
_MOST_QUOTED = 3
_CROWD = 10
_SENTENCES = {
    Kind.SHAPE: "The marked code is built alike, apart from names and layout. Its rarest lines are",
    Kind.WORDING: "The marked text is worded alike. Its rarest phrases are",
    Kind.REMARK: "Both have these words in a comment",
    Kind.NAME: "Both spell these names or strings alike",
    Kind.NUMBER: "Both wrote down these numbers",
    Kind.OUTPUT: "Both saved these numbers as output, as one run or one seed would give",
    Kind.RESULT: "Both got the same uncommon wrong result",
}


@dataclass(frozen=True)
class _Side:
    author: Contributor
    shared: list[Trait]  # each occurrence of what counts as evidence
    shown: list[int]  # passages
    is_whole: bool

    def marked(self) -> Iterator[tuple[Passage, list[tuple[bool, str]]]]:
        """Each passage in pieces, which are shared or not."""
        for number in self.shown:
            passage = self.author.passages[number]
            marks = bytearray(len(passage.text))
            for _, _, start, end in (trait for trait in self.shared if trait.passage == number):
                marks[start:end] = b"\1" * (end - start)
            runs = groupby(zip(marks, passage.text, strict=True), lambda entry: bool(entry[0]))
            yield passage, [(is_shared, "".join(letter for _, letter in run)) for is_shared, run in runs]

    def quote(self, trait: Trait) -> str:
        text, start, end = self.author.passages[trait.passage].text, trait.start, trait.end
        if trait.key % len(Kind) == Kind.SHAPE:  # a few tokens say little without their line
            start, end = text.rfind("\n", 0, start) + 1, f"{text}\n".index("\n", end)
        return shorten(text[start:end].replace("`", ""), 130, placeholder=" ...")


def compare_class(everyone: ClassList, against: Path | None) -> Pairs:
    comparison = Comparison(everyone, against)
    pairs = comparison.pairs()
    notes = list(_notes(everyone, comparison, pairs))
    details, seen = {}, set[str]()
    for number, pair in enumerate(pairs, 1):
        if number <= _MOST_SHOWN or not seen.issuperset(pair.students):
            details[number] = _details(comparison, pair)
        seen.update(pair.students)
    titles = {author.id: author.title for author in comparison.authors}
    values = {"pairs": pairs, "details": details, "clusters": clusters_in(pairs), "titles": titles}
    text = render(
        "similar.html", assignment=everyone.assignment, comparison=comparison, notes=notes, **values
    )
    pairs.page = everyone.course.similarity_page(everyone.assignment)
    write_atomically(pairs.page, text)
    for note in notes:
        everyone.listener.message(note)
    return pairs


def _notes(everyone: ClassList, comparison: Comparison, pairs: Pairs) -> Iterator[str]:
    if ids := [one.id for one in comparison.authors if one.as_text and one.passages]:
        yield f"Compared as text, since the notebook cannot be read: {listed(ids)}."
    if ids := [one.id for one in comparison.authors if not one.passages]:
        yield f"Nothing to compare was found for: {listed(ids)}."
    if ids := [one.id for one in comparison.authors if one.is_cut]:
        yield f"Over {MOST_CHARACTERS:,} characters, so the longest cells were cut: {listed(ids)}."
    if ids := [one.id for one in comparison.outside if one.students]:
        yield f"Taken for a student's own earlier work, and not compared with theirs: {listed(ids)}."
    paired, alike = {student for pair in pairs for student in pair.students}, defaultdict(list)
    for one in comparison.inside:
        if one.id not in paired:
            alike[tuple(p.text for p in one.passages if p.form in ("code", "prose"))].append(one.id)
    for texts, ids in alike.items():
        if texts and len(ids) >= _CROWD:
            yield f"{len(ids)} handed in the very same answers, too common or short for pairs: {listed(ids)}."
    if not any(everyone.states[one.id].grading.result for one in comparison.inside):
        yield f"Nothing is graded yet, so wrong results were not compared. {everyone.run_grade}"


def _details(comparison: Comparison, pair: Pair) -> dict[str, object]:
    one, other = (comparison.places[student] for student in pair.students)
    left, right = _side(comparison, one, other, pair), _side(comparison, other, one, pair)
    columns = [list(left.marked()), list(right.marked())]
    questions = [[passage.question for passage, _ in column] for column in columns]
    # Answers stand level where both have the same ones, and otherwise follow each other.
    rows = [[[a], [b]] for a, b in zip(*columns, strict=True)] if questions[0] == questions[1] else [columns]
    return {"rows": rows, "evidence": list(_evidence(comparison, left, right))}


def _side(comparison: Comparison, one: int, other: int, pair: Pair) -> _Side:
    author, likeness = comparison.authors[one], comparison.scales.likeness(one, other)
    keys, notable = set(likeness.keys[likeness.is_telling].tolist()), likeness.notable_passages()
    shared = [trait for trait in traits_of(author.passages) if trait.key in keys]
    named = {t.passage for t in shared if author.passages[t.passage].question in pair.questions}
    shown = [number for number in sorted({*notable, *named}) if author.passages[number].form != "result"]
    return _Side(author, shared, shown, likeness.is_whole)


def _evidence(comparison: Comparison, left: _Side, right: _Side) -> Iterator[tuple[str, list[str], str]]:
    """Each is a sentence, its examples, and who else has them."""
    if left.is_whole:
        yield "Nearly all of their own code is alike", [], ""
    theirs = {passage.text for passage in right.author.passages}
    shown = [left.author.passages[number] for number in left.shown]
    if same := [one.question or one.file for one in shown if one.text in theirs and one.form != "output"]:
        yield "These are the same, character for character", list(dict.fromkeys(same)), ""
    for kind, sentence in _SENTENCES.items():
        holders = {t: comparison.scales.holders_of(t.key) for t in left.shared if t.key % len(Kind) == kind}
        examples: list[Trait] = []
        for trait in sorted(
            holders, key=lambda t: (holders[t], t.passage not in left.shown, t.start - t.end)
        ):
            if len(examples) == _MOST_QUOTED or (examples and holders[trait] > holders[examples[0]]):
                break
            if not any(trait.key == one.key or _overlap(trait, one) for one in examples):
                examples.append(trait)
        if examples:
            others = holders[examples[0]] - 2
            rarity = f"{others} more of the {len(comparison.authors)}" if others else "nobody else"
            yield sentence, list(dict.fromkeys(map(left.quote, examples))), f"Shared with {rarity}."


def _overlap(one: Trait, other: Trait) -> bool:
    return one.passage == other.passage and one.start < other.end and other.start < one.end
