"""Checking the saved notebook, from finding its file to printing the result."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from . import report
from .handout import Handout
from .judging import Judge, Standing, State
from .layout import Layout
from .process import run_notebook
from .saved import NotebookNotFound, SavedNotebook, find_notebook
from .supplies import Inventory, Supplies


def check_saved_notebook(handout_json: str, kernel_names: dict[str, Any], workspace: Path) -> None:
    """Tell the student whether their notebook is ready to hand in.

    `kernel_names` is the namespace of their kernel, and `workspace` a temporary folder with this package.
    """
    handout = Handout.from_json(handout_json)
    try:
        notebook = find_notebook(handout, kernel_names)
        report.print_start(notebook)
        _check(handout, notebook, kernel_names, workspace)
    except NotebookNotFound as error:
        report.print_not_checked(str(error), handout)
    except (OSError, RecursionError) as error:
        reason = (
            f"This computer could not run the check: {error}. Restart the kernel and run all cells instead."
        )
        report.print_not_checked(reason, handout)


def _check(handout: Handout, notebook: SavedNotebook, kernel_names: dict[str, Any], workspace: Path) -> None:
    layout = Layout(handout, notebook.cells)
    inventory = Inventory(notebook, layout)

    def run_and_judge(supplies: Supplies) -> Judge:
        run = run_notebook(layout, supplies, workspace)
        return Judge(layout, run, supplies.files, kernel_names)

    judge = run_and_judge(inventory.as_in_grading())
    standings = judge.standings
    conditions = [notebook.doubt] if notebook.doubt else []
    if inventory.extras.names and any(standing.state is State.FAILED for standing in standings):
        judge = run_and_judge(inventory.with_extras())
        pairs = zip(standings, judge.standings)
        standings = [_combined(without, with_extras, inventory) for without, with_extras in pairs]
        if standings != judge.standings:
            conditions.append(report.condition_for_extras(inventory))

    remarks = [*report.remarks_on_files(inventory), *judge.remarks]
    report.print_result(handout, standings, " ".join(conditions), remarks)


def _combined(without: Standing, with_extras: Standing, inventory: Inventory) -> Standing:
    """Say how a question stands after one run as in grading, and another with the student's extras."""
    if without.needs_work and not with_extras.needs_work:
        return Standing(State.LOOK, f"It works only with your {', '.join(inventory.extras.names)}.")
    return with_extras
