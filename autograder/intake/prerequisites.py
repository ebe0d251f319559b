"""Running the helpers and imports that an answer needs ahead of its tests.

A student can run cells in any order, so a notebook that worked for them may fail from the top:

    def area(radius):              # the answer
        return pi * radius**2
    assert area(0) == 0            # its test
    from math import pi            # a provider of `pi`, which must run before the test

The providers of a name are the cell that gave it its value when the student ran the code, and the cells that
filled that value in. What the providers need is supplied in turn. This is no plain walk over a graph: each
step may move a cell, which changes where the next must run.
"""

import builtins
from typing import NamedTuple

from autograder.analysis.statements import Statement, free_names, names_bound_by, needed_for
from autograder.intake.running_order import RunningOrder
from autograder.intake.submitted_cell import SubmittedCell, names_bound_in

_BUILTINS = frozenset(dir(builtins)) | {"display", "get_ipython"}
_MAX_STAR_IMPORTS = 10  # cells that are tried for a name which nothing else binds


class _Request(NamedTuple):
    """A cell whose prerequisites are yet to be supplied."""

    cell: SubmittedCell
    deadline: SubmittedCell | None  # its functions are called here at the latest
    # This cell and those that it serves. Where cells need each other, no order helps: so none is moved for
    # its own sake, and the search ends.
    served: set[SubmittedCell]


def supply_prerequisites(
    order: RunningOrder, answers: list[SubmittedCell], deadline: SubmittedCell | None, title: str
) -> None:
    """Run what `answers` need before `deadline` runs. `title` names their question in a note."""
    if not (order.is_rearranged or order.has_late_definitions):
        return
    protected = names_bound_in(answers) | order.index.answer_names | order.index.setup_names
    pending = [_Request(answer, deadline, {answer.original}) for answer in answers]
    seen = {(answer, deadline) for answer in answers}
    while pending:
        request = pending.pop()
        user = request.cell
        order.count_steps(len(user.statements))
        needed_at_once = _needed_at_once(user.statements)
        for name in sorted(free_names(user.statements)):
            needed_by = user if name in needed_at_once else request.deadline
            for provider in _providers(order, name, user):
                if provider.original in request.served:
                    continue
                stood_above = provider.was_submitted and provider.position < user.position
                target = user if stood_above else needed_by
                if order.rank(provider) >= order.rank(target):
                    if not _should_run_early(order, provider, name, target):
                        continue
                    provider = order.run_before(provider, target, for_names={name}, protected=protected)
                    text = f"Code that the answer to {title} needs was run ahead of its tests."
                    order.notes.note("answer_moved", text)
                if provider.has_student_text and (provider, needed_by) not in seen:
                    seen.add((provider, needed_by))
                    pending.append(_Request(provider, needed_by, request.served | {provider.original}))


def _needed_at_once(statements: list[Statement]) -> set[str]:
    """Return the names from other cells that these statements need to compute their variables."""
    variables = names_bound_by(statement for statement in statements if not statement.is_definition)
    return free_names(needed_for(statements, variables))


def _providers(order: RunningOrder, name: str, user: SubmittedCell) -> list[SubmittedCell]:
    """Return the cell that gave `name` its value when the student ran `user`, and those that filled it in."""
    order.count_steps(1 + len(order.cells_touching(name)))
    touching = [cell for cell in order.cells_touching(name) if cell is not user]
    # Of a cell and its copies, the one that runs first comes last.
    touching.sort(key=lambda cell: (cell.position, -order.rank(cell)))

    above = [cell for cell in touching if cell.was_submitted and cell.position < user.position]
    if groups := _grouped_by_binding(above, name):
        providers = groups[-1]
    elif running_earlier := order.cells_binding(name, before=user):
        providers = running_earlier[-1:]
    elif name in _BUILTINS:
        return []
    elif star_imports := _star_imports_above(order, user):
        return star_imports[-_MAX_STAR_IMPORTS:]
    else:
        below = [cell for cell in touching if cell.matched_to is None and cell.position >= user.position]
        groups = _grouped_by_binding(below, name)
        if not groups:
            return []
        providers = groups[0]

    binder = providers[0]
    order.count_steps(len(binder.statements))
    is_imported = any(statement.is_import and name in statement.binds for statement in binder.statements)
    return [binder] if is_imported else providers  # calling a module's function does not fill it in


def _grouped_by_binding(cells: list[SubmittedCell], name: str) -> list[list[SubmittedCell]]:
    """Group cells that touch `name`: each cell that binds it, with those after it that only change it."""
    groups: list[list[SubmittedCell]] = []
    for cell in cells:
        if name in cell.binds:
            groups.append([cell])
        elif groups:
            groups[-1].append(cell)
    return groups


def _star_imports_above(order: RunningOrder, user: SubmittedCell) -> list[SubmittedCell]:
    return [cell for cell in order.cells_touching("*") if cell.position < user.position]


def _should_run_early(
    order: RunningOrder, provider: SubmittedCell, name: str, target: SubmittedCell | None
) -> bool:
    """Whether a provider that would run too late is to run before `target`."""
    if not _adds_to_name(order, provider, name, target):
        return False
    return not (order.in_notebook_order and order.would_disturb(provider, target, for_names={name}))


def _adds_to_name(
    order: RunningOrder, provider: SubmittedCell, name: str, target: SubmittedCell | None
) -> bool:
    """Whether a provider has anything to add to what `name` is by the time that `target` runs."""
    if name not in provider.touches:
        name = "*"  # it provides the name by a star import
    binders = order.cells_binding(name, before=target)
    if not binders:
        return True

    last_binder = binders[-1]
    order.count_steps(len(provider.statements) + len(last_binder.statements))
    provided = [statement for statement in provider.statements if name in statement.touches]
    present = [statement for statement in last_binder.statements if name in statement.touches]
    if [statement.key for statement in provided] == [statement.key for statement in present]:
        return False
    if not provider.is_own or provider in order.reserve:
        return name == "*"
    # A later experiment with a given variable, or with another answer, is no part of this one.
    is_variable = not any(statement.is_definition or statement.is_import for statement in provided)
    is_source_name = name in order.index.setup_names or name in order.index.answer_names
    return not (is_variable and is_source_name)
