"""Find the cells that answer a coded question, and make them run in its place."""

import ast
from itertools import takewhile

from autograder.analysis.statements import free_names
from autograder.intake.matching import is_like
from autograder.intake.outline import Slot
from autograder.intake.pieces import Piece
from autograder.intake.running_order import RunningOrder
from autograder.intake.withheld import is_look
from autograder.notes import listed


def place_coded(order: RunningOrder, slot: Slot) -> None:
    _Question(order, slot).place()


class _Question:
    def __init__(self, order: RunningOrder, slot: Slot) -> None:
        self.order, self.slot, self.names, self.notes = order, slot, slot.names, order.notes
        holders = {piece.slot: piece for piece in order.pieces if piece.slot}
        self.holder = holders[slot]
        slots = order.outline.slots
        self.tests = tests = order.outline.tests[slot]
        self.above = holders[slots[slot.index - 1]] if slot.index else None
        self.below = holders[slots[slot.index + 1]] if slot is not slots[-1] else None
        self.test = holders[tests[0]] if tests else self.below
        self.next_answer = next((holders[s] for s in slots[slot.index + 1 :] if s.is_answer), None)
        after = slots[(tests[-1] if tests else slot).index + 1 :]
        self.next_question = holders[after[0]] if after else None
        self.last_code = next((holders[s] for s in reversed(slots[: slot.index]) if s.is_code), None)
        self.rivals: list[Piece] = []  # cells that define the names otherwise than the chosen ones do
        order.spend(len(order.pieces))

    def place(self) -> None:
        own = [p for p in self.order.pieces if p.is_own and p.is_code and self._works_on(p)]
        own = [p for p in own if self.order.spoken_for.get(p, self.slot) is self.slot]
        copies = [p for p in own if p.label is self.slot and p.defines & self.names and self._counts(p)]
        chosen = [self.holder] if self.holder.is_students and self._works_on(self.holder) else []
        chosen += [*copies, *self._within(own, self.last_code, self.test)]
        chosen += self._followers(own, chosen)
        if missing := self.names.difference(*(piece.defines for piece in chosen if piece.code.parses)):
            chosen += self._elsewhere(missing, attempted=any(p.defines & self.names for p in chosen))
        if definers := self._definers(chosen):
            self._compare(definers, [piece for piece in own if piece not in chosen])
            newer = [p for p in self.rivals if p not in chosen and p.position > definers[-1].position]
            if newer and self.tests and not self.order.as_it_stands:
                self.order.is_guess = True
                copies += newer
                chosen += [*newer, *(step for piece in newer for step in self._filling(piece))]

        if not (definers := self._definers(chosen)):
            main = self._by_position()
            chosen = [main] if main.is_students else []
        elif self.holder in definers:
            main = [piece for piece in definers if piece is self.holder or piece in copies][-1]
        else:
            main = definers[-1]
        chosen = sorted(dict.fromkeys(chosen), key=lambda piece: piece.position)
        answers = self._gather(chosen, main)
        if self.tests or not self.order.as_it_stands:  # no test waits for the others to run to their end
            self.order.supply(answers, self.test, self.slot.title)

    def _counts(self, copy: Piece) -> bool:
        """Whether the tests are to see a copy of the answer cell."""
        if self.order.rank(copy) < self.order.rank(self.test):
            return True
        if not self.tests:
            return not self._intrudes(copy)
        if self.order.as_it_stands:
            return False
        if [s.key for s in copy.work] != [s.key for s in self.holder.work]:
            return True
        needs = free_names(copy.statements) | self.names  # the same code differs only if these have changed
        return any(p.is_own and p.changes & needs for p in self.order.between(copy, self.holder))

    def _definers(self, chosen: list[Piece]) -> list[Piece]:
        found = sorted((p for p in dict.fromkeys(chosen) if p.defines & self.names), key=lambda p: p.position)
        return [piece for piece in found if piece.code.parses] or found

    def _works_on(self, piece: Piece) -> bool:
        return bool(piece.defines & self.names) or any(
            not s.is_import and not self.names.isdisjoint(s.touches) for s in piece.work
        )

    def _within(self, pieces: list[Piece], after: Piece | None, before: Piece | None) -> list[Piece]:
        rank = self.order.rank
        return [piece for piece in pieces if (rank(after) if after else -1) < rank(piece) < rank(before)]

    def _followers(self, own: list[Piece], chosen: list[Piece]) -> list[Piece]:
        """Where the test is gone, a cell under the answer may have stood above the test or below it."""
        if not self.test or self.test.in_order or not chosen:
            return []
        start = max(piece.position for piece in chosen)
        later = sorted((p for p in self.order.pieces if p.position > start), key=lambda p: p.position)
        found = []
        for piece in takewhile(lambda piece: piece.slot is None, later):
            if piece in own:
                if not self._differs(piece, chosen):
                    found.append(piece)
                elif piece.label is not self.slot:
                    self._doubt(piece)
            elif piece.is_own and self._passes_on(piece, chosen):
                found.append(piece)
        return found

    def _passes_on(self, piece: Piece, answers: list[Piece]) -> bool:
        """Whether it hands the answer to a function that may go on with it, as `fill(totals)` does."""
        names = self.names.union(*(answer.binds for answer in answers))
        calls = [s for s in piece.statements if isinstance(s.node, ast.Expr) and not is_look(s, names)]
        return not piece.defines and any(names & call.uses for call in calls)

    def _elsewhere(self, missing: frozenset[str], attempted: bool) -> list[Piece]:
        """The cells that define what the answer cell does not: the nearest kind of place wins."""
        others = [p for p in self.order.pieces if p is not self.holder and p.is_students]
        section = set(self._within(others, self.last_code, self.next_answer))
        # A name that several questions define, such as `answer`, says nothing away from its question.
        distinct = missing - self.order.outline.shared_names
        section |= {piece for piece in others if piece.label is self.slot}
        others = [p for p in others if (p.is_own and p in section) or not p.is_code or p.defines & distinct]
        code = [p for p in others if p.is_code and p.defines & missing]
        runnable = [piece for piece in code if piece.code.parses]
        above = self._within(runnable, None, self.holder)
        found: list[Piece] = []
        for group in (
            above if self.order.as_it_stands else [],
            [piece for piece in runnable if piece.is_own and piece in section],
            above,
            [piece for piece in runnable if piece.is_own],
            runnable,
            [] if attempted else [piece for piece in code if piece.is_own],
            [] if attempted else [p for p in others if p.is_own and self._is_retyped(p, p in section)],
        ):
            # One reading takes the last go at the answer, and the other the one nearest to the tests.
            from_the_top = self.order.as_it_stands and group is not above
            for piece in sorted(group, key=lambda piece: piece.position, reverse=not from_the_top):
                if piece.defines & missing and not self._intrudes(piece):
                    missing -= piece.defines
                    found.append(piece)
        for piece in found:
            if not piece.is_code:
                piece.become_code()
                text = f"The answer to {self.slot.title} stood in a text cell, and was run as code."
                self.notes.note("cell_retyped", text)
            found_in_section = piece in section
            for rival in runnable:
                superseded = found_in_section and rival in section and rival.position < piece.position
                if rival not in found and not superseded and self._differs(rival, [piece]):
                    self._doubt(rival)
        return [*found, *(step for piece in found for step in self._filling(piece))]

    def _intrudes(self, piece: Piece) -> bool:
        return self.order.as_it_stands and self.order.intrudes(piece, self.names, self.test)

    def _is_retyped(self, piece: Piece, nearby: bool) -> bool:
        if piece.is_code or not any(name in piece.source for name in self.names) or not piece.code.parses:
            return False
        return nearby or piece.label is self.slot or piece.defines_function(self.names)

    def _filling(self, piece: Piece) -> list[Piece]:
        """The cells right below `piece` that go on with it, as `table["Odds"] = ...` does."""
        below = takewhile(lambda p: p.slot is None, self.order.pieces[self.order.rank(piece) + 1 :])
        going_on = (p for p in below if p.is_code and (self._works_on(p) or self._passes_on(p, [piece])))
        return [p for p in going_on if not p.defines & self.names]

    def _by_position(self) -> Piece:
        """Code that defines none of the names is still the answer if it stands in the answer's place."""
        return next((p for p, slot in self.order.spoken_for.items() if slot is self.slot), self.holder)

    def _differs(self, piece: Piece, others: list[Piece]) -> bool:
        """Whether `piece` starts one of the names afresh, and otherwise than `others` do."""
        self.order.spend(sum(len(other.work) for other in (piece, *others)))
        theirs = {name: keys for other in others for name, keys in other.definitions(self.names).items()}
        mine = piece.definitions(self.names - free_names(piece.statements))
        return any(theirs.get(name, keys) != keys for name, keys in mine.items())

    def _doubt(self, rival: Piece) -> None:
        self.rivals += [rival] if rival.is_own else []
        self.notes.flag_for_review(
            "ambiguous_answer",
            f"The notebook defines {listed(sorted(rival.defines & self.names))} in more than one way, and it "
            f"is not clear which is meant as the answer to {self.slot.title}.",
            subject=self.slot.title,
        )

    def _compare(self, definers: list[Piece], unused: list[Piece]) -> None:
        for piece in unused:
            later = self.order.rank(piece) > self.order.rank(self.holder)
            if not (later and self._is_another_go(piece) and self._differs(piece, definers)):
                continue
            self.rivals.append(piece)
            if self.holder not in definers and piece.defines_function(self.names):
                is_last = piece.position > definers[-1].position
                if is_last or not self._within(definers, self.test, self.next_answer):
                    self._doubt(piece)
            elif self.tests and self.order.as_it_stands:
                self.notes.note(
                    "redefined",
                    f"{listed(sorted(piece.defines & self.names))} is defined again below the tests of "
                    f"{self.slot.title}. They judged the definition above them.",
                )
        if self.holder in definers and not self.holder.in_order:
            for piece in definers:
                if piece.label is not self.slot and self._differs(piece, [self.holder]):
                    self._doubt(piece)

    def _is_another_go(self, piece: Piece) -> bool:
        """Whether a later cell is a version of the answer, rather than scratch that reuses a name."""
        shared = self.order.outline.shared_names
        if piece.label is self.slot or piece.defines_function(self.names - shared):
            return True
        if (piece.label and piece.label.is_answer) or not self.names <= piece.assigns:
            return False
        if not self.names.isdisjoint(shared):  # further down, it is meant for another question
            return bool(self._within([piece], self.holder, self.next_question))
        return bool(self._within([piece], self.holder, self.next_answer)) or is_like(piece, self.holder)

    def _gather(self, chosen: list[Piece], main: Piece) -> list[Piece]:
        """Put the chosen cells around the answer's place in the student's order, with `main` in it."""
        order, holder, title = self.order, self.holder, self.slot.title
        if main is holder and holder.in_order:
            settled = self._within(chosen, None, self.test)
        else:
            settled = [p for p in self._within(chosen, None, self.above or holder) if self._stays(p)]
        placed = {}
        for piece in chosen:
            if piece in settled or self._within([piece], self.above, self.below):
                placed[piece] = piece
            else:
                target = self.test if main is holder and holder.in_order else self.below
                placed[piece] = order.bring(piece, self.names, target, set())
                if piece is not main and self.names & (piece.changes | piece.defines):
                    text = f"Part of the answer to {title} stood elsewhere, and ran before its tests."
                    self.notes.note("answer_moved", text)

        start, end = order.rank(self.above) + 1 if self.above else 0, order.rank(self.below)
        order.splice(start, end, sorted(order.pieces[start:end], key=self._student_order))
        if main is not holder:
            self._hand_over(main, placed[main], stays=main in settled and self.above is not None)
        return list(placed.values())

    def _student_order(self, piece: Piece) -> float:
        return -1 if piece.stub_of and not piece.in_order else piece.position

    def _stays(self, piece: Piece) -> bool:
        """A cell further up runs where it is, unless it needs a setup cell on the way or nothing minds."""
        crossed = self.order.between(piece, self.holder)
        if self.order.as_it_stands and any(
            (piece.changes - self.names) & p.binds for p in crossed if not p.is_students
        ):
            return True  # further down, it would undo a setup cell
        needs = free_names(piece.statements)
        setup = [other for other in crossed if not other.is_students and not other.stub_of]
        above = self.order.pieces[: self.order.rank(piece)]
        if any(needs.difference(*(p.binds for p in above)) & other.binds for other in setup):
            return False
        return not piece.is_own or any(
            needs & other.touches or piece.binds & (other.touches | free_names(other.statements))
            for other in crossed
            if other.stub_of is None
        )

    def _hand_over(self, main: Piece, placed: Piece, stays: bool) -> None:
        holder, title = self.holder, self.slot.title
        if holder.is_students and (main.label is self.slot or main in self.rivals):
            text = f"Of the copies of the answer cell of {title}, the last that runs counts."
            self.notes.note("cell_copied", text)
        else:
            text = f"The answer to {title} was found outside its answer cell, and was graded."
            self.notes.note("answer_moved", text)
        if not stays:
            holder.slot, placed.slot, placed.source = None, self.slot, main.source
            placed.code = main.code
        elif holder.blank:
            holder.source, holder.blank = main.source, False
