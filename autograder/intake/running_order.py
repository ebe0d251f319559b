"""The cells in the order in which they will run, and how to bring one forward with all that it needs."""

import builtins
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property

from autograder.analysis.names import identifiers
from autograder.analysis.statements import Statement, free_names, needed_for
from autograder.intake.outline import Outline, Slot
from autograder.intake.pieces import Piece
from autograder.notes import Notes

MOST_STEPS = 1_000_000  # cells and statements looked at; ordinary repairs take a few hundred

_BUILTINS = frozenset(dir(builtins)) | {"display", "get_ipython"}


class TooTangled(Exception):
    """Following the cells' dependencies any further would hold up the class."""


class RunningOrder:
    def __init__(
        self, outline: Outline, pieces: list[Piece], reserve: list[Piece], notes: Notes, as_it_stands: bool
    ) -> None:
        self.outline, self.pieces, self.reserve, self.notes = outline, pieces, reserve, notes
        self.as_it_stands = as_it_stands  # repairs only fill gaps, and overrule nothing that would run
        self.is_guess = False  # a cell was taken for a newer answer by its content alone
        self._ranks: dict[Piece, int] = {}
        self._steps = 0
        self._is_rearranged = bool(reserve) or any(piece.slot and not piece.in_order for piece in pieces)
        self.spoken_for = _in_place_of_answers(pieces)

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MOST_STEPS:
            raise TooTangled

    def rank(self, piece: Piece | None) -> int:
        """Where a piece runs. None, and a piece that does not run, come after the last."""
        if not self._ranks:
            self.spend(len(self.pieces))
            self._ranks = {piece: rank for rank, piece in enumerate(self.pieces)}
        return self._ranks.get(piece, len(self.pieces)) if piece else len(self.pieces)

    def splice(self, start: int, end: int, pieces: list[Piece]) -> None:
        self.pieces[start:end] = pieces
        self._ranks = {}

    def remove(self, piece: Piece) -> None:
        self.splice(self.rank(piece), self.rank(piece) + 1, [])

    def between(self, piece: Piece, target: Piece | None) -> list[Piece]:
        """What `piece` would pass on its way to just before `target`."""
        here, there = self.rank(piece), self.rank(target)
        crossed = self.pieces[here + 1 : there] if here < there else self.pieces[there:here]
        self.spend(sum(1 + len(other.statements) for other in crossed))
        return crossed

    def bring(self, piece: Piece, names: Collection[str], target: Piece | None, spare: set[str]) -> Piece:
        """Run `piece` just before `target`, for the sake of `names` and leaving the names `spare` alone.

        The cell is moved where that changes nothing else. Otherwise it stays, and a copy runs early.
        """
        self._is_rearranged = True
        self.spend(len(piece.statements))
        needed = needed_for(piece.statements, names)
        movable = piece.is_own and piece not in self.spoken_for and self.rank(piece) < len(self.pieces)
        unready = self._unready(target) - set(names)
        exposed = self._exposed(piece, target) if self.as_it_stands else set()
        part = _apart(piece.statements, needed, unready, spare) if piece.is_students else needed
        part = [s for s in part if s in needed or not self._overrules(s, exposed, target)]
        crossed = self.between(piece, target)
        if movable and part == piece.statements and not any(piece.binds & p.touches for p in crossed):
            self.remove(piece)
            brought = piece
        else:
            brought = piece.excerpt(part) if piece.code.parses else replace(piece, slot=None, label=None)
            brought.origin = piece.origin or piece
            for name in brought.touches:
                self._touching.setdefault(name, []).append(brought)
        self.splice(self.rank(target), self.rank(target), [brought])
        return brought

    def intrudes(self, piece: Piece, names: Collection[str], target: Piece | None) -> bool:
        """Whether running `piece` early, for `names`, would change what the cells on its way work with."""
        exposed = self._exposed(piece, target).difference(names)
        return any(self._overrules(s, exposed, target) for s in needed_for(piece.statements, names))

    def _exposed(self, piece: Piece, target: Piece | None) -> set[str]:
        """The names that the cells from `target` down to `piece` may read, but for `target`'s own tests."""
        if self.rank(piece) <= self.rank(target):
            return set()
        question = target.slot.cell.question if target and target.slot else None
        read: set[str] = set()
        for other in self.between(piece, target):
            if not (other.slot and other.slot.is_test):
                read |= free_names(other.statements)
            elif other.slot.cell.question != question:
                read |= other.slot.asked
        above = [s for other in self.pieces[: self.rank(target)] for s in other.statements]
        self.spend(len(above))
        return read.union(*(s.uses for s in above if s.is_definition))

    def _overrules(self, statement: Statement, names: set[str], target: Piece | None) -> bool:
        for name in statement.changes & names:
            for earlier in self._bound_before(name, target)[-1:]:
                last = [s for s in earlier.statements if name in s.binds][-1]
                if last.key != statement.key and (name in statement.binds or not last.is_import):
                    return True
        return False

    def supply(self, answers: list[Piece], deadline: Piece | None, title: str) -> None:
        """Bring forward the helpers and imports that `answers` need before `deadline` runs."""
        if not (self._is_rearranged or self._has_late_names):
            return
        # Each goes with the cells that it serves. Where cells need each other, no order helps: so none is
        # brought for its own sake, and this ends.
        pending = [(piece, deadline, {piece.origin or piece}) for piece in answers]
        seen = {(piece, deadline) for piece in answers}
        spare = set(self.outline.names | self.outline.setup_names).union(*(p.binds for p in answers))
        while pending:
            user, due, served = pending.pop()
            self.spend(len(user.statements))
            steps = [s for s in user.statements if not s.is_definition and s.binds]
            urgent = free_names(needed_for(user.statements, {name for s in steps for name in s.binds}))
            for name in sorted(free_names(user.statements)):
                needed_by = user if name in urgent else due
                for provider in self._providers(name, user):
                    if (origin := provider.origin or provider) in served:
                        continue
                    target = user if 0 <= provider.position < user.position else needed_by
                    if self.rank(provider) >= self.rank(target):
                        if not self._is_wanted(provider, name, target):
                            continue
                        if self.as_it_stands and self.intrudes(provider, {name}, target):
                            continue
                        provider = self.bring(provider, {name}, target, spare)
                        text = f"Code that the answer to {title} needs was run ahead of its tests."
                        self.notes.note("answer_moved", text)
                    if provider.is_students and (provider, needed_by) not in seen:
                        seen.add((provider, needed_by))
                        pending.append((provider, needed_by, served | {origin}))

    @cached_property
    def _has_late_names(self) -> bool:
        """A quick look at whether any code mentions a name that an own cell defines further down."""
        mentioned: set[str] = set()
        for piece in self.pieces:
            if piece.is_code and piece.is_students:
                if piece.is_own and not mentioned.isdisjoint(piece.binds):
                    return True
                mentioned |= identifiers(piece.source)
        return False

    @cached_property
    def _touching(self) -> dict[str, list[Piece]]:
        found: dict[str, list[Piece]] = {}
        for piece in (*self.pieces, *self.reserve):
            for name in piece.touches:
                found.setdefault(name, []).append(piece)
        return found

    def _bound_before(self, name: str, target: Piece | None) -> list[Piece]:
        touching, limit = self._touching.get(name, []), self.rank(target)
        self.spend(len(touching))
        return sorted((p for p in touching if name in p.binds and self.rank(p) < limit), key=self.rank)

    def _providers(self, name: str, user: Piece) -> list[Piece]:
        """The cell that gave `name` its value when the student ran `user`, and those that filled it in."""
        self.spend(1 + len(self._touching.get(name, [])))
        others = [piece for piece in self._touching.get(name, []) if piece is not user]
        others.sort(key=lambda piece: (piece.position, -self.rank(piece)))
        above = [piece for piece in others if 0 <= piece.position < user.position]
        if binders := [piece for piece in above if name in piece.binds]:
            chain = above[above.index(binders[-1]) :]
        elif earlier := self._bound_before(name, user):
            chain = earlier[-1:]
        elif name in _BUILTINS:
            return []
        elif stars := [
            p for p in self._touching.get("*", []) if p is not user and p.position < user.position
        ]:
            return stars[-10:]
        else:
            below = [piece for piece in others if piece.slot is None and piece.position >= user.position]
            starts = [index for index, piece in enumerate(below) if name in piece.binds]
            chain = below[starts[0] : starts[1] if starts[1:] else None] if starts else []
        self.spend(len(chain[0].statements) if chain else 0)
        imported = chain and any(s.is_import and name in s.binds for s in chain[0].statements)
        return chain[:1] if imported else chain

    def _is_wanted(self, provider: Piece, name: str, target: Piece | None) -> bool:
        """Whether a cell that would run too late has anything to add to what `name` is by then."""
        name = name if name in provider.touches else "*"
        earlier = self._bound_before(name, target)
        if not earlier:
            return True
        self.spend(len(provider.statements) + len(earlier[-1].statements))
        mine, theirs = ([s for s in p.statements if name in s.touches] for p in (provider, earlier[-1]))
        if [s.key for s in mine] == [s.key for s in theirs]:
            return False
        if not provider.is_own or provider in self.reserve:
            return name == "*"
        # A later experiment with a given variable, or with another answer, is no part of this one.
        is_variable = not any(s.is_definition or s.is_import for s in mine)
        return not (is_variable and (name in self.outline.setup_names or name in self.outline.names))

    def _unready(self, target: Piece | None) -> set[str]:
        """The names that setup cells and answers define only from `target` on."""
        rank = self.rank(target)
        self.spend(len(self.pieces))
        later = [piece.slot for piece in self.pieces[rank:] if piece.slot and not piece.slot.is_test]
        names = {name for slot in later for name in slot.names | slot.binds}
        return {name for name in names if not self._bound_before(name, target)}


def _in_place_of_answers(pieces: list[Piece]) -> dict[Piece, Slot]:
    """Code that stands where an answer is missing may be that answer, whoever else could use it."""
    answered = {name for p in pieces if p.slot and not p.blank for name in p.slot.names & p.defines}
    found: dict[Piece, Slot] = {}
    ranks = [-1, *(rank for rank, piece in enumerate(pieces) if piece.slot), len(pieces)]
    for above, at, below in zip(ranks, ranks[1:], ranks[2:], strict=False):
        holder, slot = pieces[at], pieces[at].stub_of
        if not (slot and slot.is_code and holder.blank and (above < 0 or pieces[above].in_order)):
            continue
        is_marked = slot.cell.points is not None or not slot.names
        if is_marked or holder.position < 0:
            near = [p for p in pieces[above + 1 : below] if p.is_own and p.is_code and not p.locked]
            near = [p for p in near if p.position > holder.position and p not in found]
            fitting = [p for p in near if not p.defines or (is_marked and p.defines <= answered)]
            found |= dict.fromkeys(fitting[-1:], slot)
    return found


def _apart(
    statements: list[Statement], needed: list[Statement], unready: set[str], spare: set[str]
) -> list[Statement]:
    """All but the statements that could not run yet, or that would change a name that is to be spared."""
    kept, essential, unready = [], set(needed), set(unready)
    for statement in statements:
        waits = not statement.is_definition and not unready.isdisjoint(statement.uses)
        intrudes = not (spare.isdisjoint(statement.binds) and unready.isdisjoint(statement.binds))
        if statement in essential or not (waits or intrudes or statement.is_check):
            kept.append(statement)
            unready -= statement.binds
        else:
            unready |= statement.binds - spare
    return kept
