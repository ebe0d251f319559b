"""The page for staff: the clusters, and each pair side by side with its evidence in words."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from textwrap import shorten
from typing import NamedTuple

from autograder.files import write_atomically
from autograder.grading.class_list import ClassList
from autograder.marking.answer_groups import alias_of
from autograder.notes import listed
from autograder.similarity.gathering import Contributor
from autograder.similarity.pairs import Comparison, Pair, Pairs, clusters_in
from autograder.similarity.traits import Kind, Passage, Trait, traits_of
from autograder.similarity.works import MAX_CHARACTERS
from autograder.views.pages import relative_url, render

_MAX_PAIRS_SHOWN = 100  # side by side. Past that, a pair is shown only if it brings in someone new.
_MAX_EXAMPLES = 3  # of each kind of trait
_MIN_CROWD = 10  # identical submissions that are worth a note, though they make no pair
_SENTENCES = {
    Kind.SHAPE: "The marked code is built alike, apart from names and layout. Its rarest lines are",
    Kind.WORDING: "The marked text is worded alike. Its rarest phrases are",
    Kind.COMMENT: "Both have these words in a comment",
    Kind.NAME: "Both spell these names or strings alike",
    Kind.NUMBER: "Both wrote down these numbers",
    Kind.OUTPUT: "Both saved these numbers as output, as one run or one seed would give",
    Kind.RESULT: "Both got the same uncommon wrong result",
}


class _Span(NamedTuple):
    """A stretch of a passage, which is highlighted if it is shared."""

    is_shared: bool
    text: str


class _HighlightedPassage(NamedTuple):
    passage: Passage
    spans: list[_Span]


class _Evidence(NamedTuple):
    """One line of a pair's evidence."""

    sentence: str
    examples: list[str]
    rarity: str = ""  # says who else has the examples


class _PairDetails(NamedTuple):
    """What the page shows of one pair."""

    rows: list[list[list[_HighlightedPassage]]]  # Each row has two columns, and each of those some passages.
    evidence: list[_Evidence]


@dataclass(frozen=True)
class _Side:
    """One work of a pair, as it is shown."""

    author: Contributor
    shared: list[Trait]  # each occurrence of what counts as evidence
    shown: list[int]  # the indexes of the passages to show
    is_whole_copy: bool

    def highlighted_passages(self) -> list[_HighlightedPassage]:
        return [_HighlightedPassage(self.author.passages[index], self._spans(index)) for index in self.shown]

    def _spans(self, passage_index: int) -> list[_Span]:
        text = self.author.passages[passage_index].text
        is_shared = [False] * len(text)  # for each character
        for trait in self.shared:
            if trait.passage == passage_index:
                is_shared[trait.start : trait.end] = [True] * (trait.end - trait.start)

        spans = []
        start = 0
        for flag, run in groupby(is_shared):
            end = start + len(list(run))
            spans.append(_Span(flag, text[start:end]))
            start = end
        return spans

    def quote(self, trait: Trait) -> str:
        """Return the text of a trait, shortened to fit a line."""
        text = self.author.passages[trait.passage].text
        start = trait.start
        end = trait.end
        if trait.kind is Kind.SHAPE:  # A few tokens say little without their line.
            start = text.rfind("\n", 0, start) + 1
            end = f"{text}\n".index("\n", end)
        return shorten(text[start:end].replace("`", ""), 130, placeholder=" ...")


def compare_class(class_list: ClassList, against: Path | None) -> Pairs:
    """Do the `similar` command: find the pairs, write their page, and tell the listener of any caveat."""
    comparison = Comparison(class_list, against)
    pairs = comparison.pairs()
    notes = list(_notes(class_list, comparison, pairs))

    details = {}  # by the pair's number on the page
    students_seen: set[str] = set()
    for number, pair in enumerate(pairs, start=1):
        if number <= _MAX_PAIRS_SHOWN or not students_seen.issuperset(pair.students):
            details[number] = _details(comparison, pair)
        students_seen.update(pair.students)

    pairs.page = class_list.course.similarity_page(class_list.assignment)
    html = render(
        "similar.html",
        assignment=class_list.assignment,
        comparison=comparison,
        notes=notes,
        pairs=pairs,
        details=details,
        clusters=clusters_in(pairs),
        titles={author.id: author.title for author in comparison.authors},
        links={
            author.id: relative_url(author.place, pairs.page) for author in comparison.authors if author.place
        },
        aliases={author.id: alias_of(class_list.assignment, author.id) for author in comparison.inside},
    )
    write_atomically(pairs.page, html)
    for note in notes:
        class_list.listener.message(note)
    return pairs


def _notes(class_list: ClassList, comparison: Comparison, pairs: Pairs) -> Iterator[str]:
    """Yield what staff should know of the work that was not compared, or only in part."""
    authors = comparison.authors
    if ids := [author.id for author in authors if author.as_text and author.passages]:
        yield f"Compared as text, since the notebook cannot be read: {listed(ids)}."
    if ids := [author.id for author in authors if not author.passages]:
        yield f"Nothing to compare was found for: {listed(ids)}."
    if ids := [author.id for author in authors if author.is_cut]:
        yield f"Over {MAX_CHARACTERS:,} characters, so the longest cells were cut: {listed(ids)}."
    if ids := [author.id for author in comparison.outside if author.students]:
        yield f"Taken for a student's own earlier work, and not compared with theirs: {listed(ids)}."
    for ids in _unpaired_crowds(comparison, pairs):
        yield f"{len(ids)} handed in the very same answers, too common or short for pairs: {listed(ids)}."
    if not any(class_list.states[author.id].grading.result for author in comparison.inside):
        yield f"Nothing is graded yet, so wrong results were not compared. {class_list.run_grade_advice}"


def _unpaired_crowds(comparison: Comparison, pairs: Pairs) -> list[list[str]]:
    """Find the large groups of students who handed in identical answers, and are in no pair."""
    paired = {student for pair in pairs for student in pair.students}
    ids_by_answers = defaultdict(list)
    for author in comparison.inside:
        answers = tuple(passage.text for passage in author.passages if passage.form in ("code", "prose"))
        if answers and author.id not in paired:
            ids_by_answers[answers].append(author.id)
    return [ids for ids in ids_by_answers.values() if len(ids) >= _MIN_CROWD]


def _details(comparison: Comparison, pair: Pair) -> _PairDetails:
    first, second = (comparison.work_of[student] for student in pair.students)
    left = _side(comparison, first, second, pair)
    right = _side(comparison, second, first, pair)
    left_column = left.highlighted_passages()
    right_column = right.highlighted_passages()

    # Answers stand level where both have the same ones, and otherwise follow each other in one row.
    left_questions = [shown.passage.question for shown in left_column]
    right_questions = [shown.passage.question for shown in right_column]
    if left_questions == right_questions:
        rows = [[[on_left], [on_right]] for on_left, on_right in zip(left_column, right_column, strict=True)]
    else:
        rows = [[left_column, right_column]]
    return _PairDetails(rows, list(_evidence(comparison, left, right)))


def _side(comparison: Comparison, work: int, other: int, pair: Pair) -> _Side:
    author = comparison.authors[work]
    likeness = comparison.index.likeness(work, other)
    evidence_keys = set(likeness.keys[likeness.is_evidence].tolist())
    shared = [trait for trait in traits_of(author.passages) if trait.key in evidence_keys]

    # The other side may have named a question whose passage here is not notable by itself.
    indexes = set(likeness.notable_passages())
    for trait in shared:
        if author.passages[trait.passage].question in pair.questions:
            indexes.add(trait.passage)
    shown = [index for index in sorted(indexes) if author.passages[index].form != "result"]
    return _Side(author, shared, shown, likeness.is_whole_copy)


def _evidence(comparison: Comparison, left: _Side, right: _Side) -> Iterator[_Evidence]:
    """Put a pair's evidence into words, with examples from the left work."""
    if left.is_whole_copy:
        yield _Evidence("Nearly all of their own code is alike", [])
    if names := _identical_passages(left, right):
        yield _Evidence("These are the same, character for character", names)
    for kind, sentence in _SENTENCES.items():
        work_counts = {
            trait: comparison.index.works_with(trait.key) for trait in left.shared if trait.kind is kind
        }
        examples = _rarest_examples(work_counts, left.shown)
        if not examples:
            continue
        other_works = work_counts[examples[0]] - 2
        who_else = f"{other_works} more of the {len(comparison.authors)}" if other_works else "nobody else"
        quotes = list(dict.fromkeys(left.quote(trait) for trait in examples))
        yield _Evidence(sentence, quotes, f"Shared with {who_else}.")


def _identical_passages(left: _Side, right: _Side) -> list[str]:
    """Name, by question or file, the passages shown on the left that the right work has word for word."""
    right_texts = {passage.text for passage in right.author.passages}
    names = []
    for index in left.shown:
        passage = left.author.passages[index]
        if passage.text in right_texts and passage.form != "output":
            names.append(passage.question or passage.file)
    return list(dict.fromkeys(names))


def _rarest_examples(work_counts: dict[Trait, int], shown: list[int]) -> list[Trait]:
    """Pick a few different traits among those that the fewest works have.

    Those in a passage that is `shown` come first, and then the longest.
    """

    def preference(trait: Trait) -> tuple[int, bool, int]:
        length = trait.end - trait.start
        return work_counts[trait], trait.passage not in shown, -length

    fewest = min(work_counts.values(), default=0)
    examples: list[Trait] = []
    for trait in sorted(work_counts, key=preference):
        if len(examples) == _MAX_EXAMPLES or work_counts[trait] > fewest:
            break
        if not any(trait.key == example.key or _overlap(trait, example) for example in examples):
            examples.append(trait)
    return examples


def _overlap(first: Trait, second: Trait) -> bool:
    return first.passage == second.passage and first.start < second.end and second.start < first.end
