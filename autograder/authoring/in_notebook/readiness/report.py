"""What the closing cell prints."""

from __future__ import annotations

import textwrap
import time
from collections.abc import Iterator

from .handout import Handout
from .judging import Standing
from .saved import SavedNotebook
from .supplies import Inventory, top_level_names

_WIDTH = 88  # which a laptop's JupyterLab shows without breaking words
_STATE_WIDTH = 12
_MAX_REMARK_LENGTH = 500


def print_start(notebook: SavedNotebook) -> None:
    """Say which file is about to run, and how old it is."""
    if notebook.path is None:
        print("Checking the open notebook, by running it from the top in a fresh Python...\n", flush=True)
        return
    when = time.strftime("%H:%M:%S on %d %B", time.localtime(notebook.saved_at))
    print(f"Checking {notebook.path}")
    if notebook.is_guess:
        print("It is the only version in the folder. See that it is the one you have open.")
    print(f"It was saved at {when}, {_how_long_ago(time.time() - notebook.saved_at)}.")
    print("If you have changed anything since, save and run this cell again.")
    print("Running it from the top in a fresh Python...\n", flush=True)


def _how_long_ago(seconds: float) -> str:
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1)):
        if count := int(max(seconds, 0) // length):
            return f"{count} {unit}{'' if count == 1 else 's'} ago"
    return "just now"


def print_not_checked(reason: str, handout: Handout) -> None:
    print(textwrap.fill(f"Not checked. {reason}", _WIDTH))
    print("", *handout.advice, sep="\n")


def print_result(handout: Handout, standings: list[Standing], condition: str, remarks: list[str]) -> None:
    """Print the verdict, each question and the advice. `condition` is what keeps sound work from "Ready"."""
    left = sum(standing.needs_work for standing in standings)
    if left:
        print(f"Not ready yet: {left} of {len(standings)} questions {'needs' if left == 1 else 'need'} work.")
        remarks = [condition, *remarks] if condition else remarks
    elif condition:
        print(textwrap.fill(f"Nearly ready. {condition}", _WIDTH))
    else:
        print("Ready to hand in, as far as the checks can tell.")

    print()
    margin = " " * (2 + _STATE_WIDTH)
    for question, standing in zip(handout.questions, standings):
        print(f"  {standing.state.value:<{_STATE_WIDTH}}{question.title}")
        if standing.remark:
            print(_wrapped(standing.remark, margin, margin))
    if left:
        print("\nMend the first of them, save, and run this cell again.")
        print("Unfinished work can be handed in too.")
    if remarks:
        print("\nAlso note:")
    for remark in remarks:
        print(_wrapped(remark, "  - ", "    "))
    print("", *handout.advice, sep="\n")


def _wrapped(remark: str, first_margin: str, margin: str) -> str:
    """Break a remark into lines, but never within a path."""
    if len(remark) > _MAX_REMARK_LENGTH:
        remark = f"{remark[:_MAX_REMARK_LENGTH]}..."
    return textwrap.fill(
        remark,
        _WIDTH,
        initial_indent=first_margin,
        subsequent_indent=margin,
        break_long_words=False,
        break_on_hyphens=False,
    )


def remarks_on_files(inventory: Inventory) -> Iterator[str]:
    """Name the files of the hand-out that are not as the course gave them."""
    how_to_restore = "unzip the hand-out again, or delete the file and run the folded cell at the top"
    for name in inventory.changed:
        yield (
            f"Your {name} differs from the hand-out's, and grading uses the course's copy. To get that "
            f"back, {how_to_restore}."
        )
    for name in top_level_names(inventory.missing):
        yield f"The hand-out's {name} is missing beside the notebook. Unzip the hand-out again to get it."


def condition_for_extras(inventory: Inventory) -> str:
    """Say what a student must do whose checks pass only with their own files or libraries."""
    extras = inventory.extras
    sentences = []
    if own := ", ".join(top_level_names(extras.own_files)):
        sentences.append(
            f"Your code needs {own}, which is not part of the hand-out. Hand that in too, beside the "
            "notebook, or move what you need of it into the notebook."
        )
    if changed := ", ".join(extras.changed_files):
        sentences.append(
            f"The checks could run only with your changed {changed}, which grading will not use."
        )
    if libraries := ", ".join(extras.libraries):
        sentences.append(
            f"Your code imports {libraries}, which the hand-out does not mention. Nothing is installed in "
            "grading, so do without it, or ask your instructor whether it is there."
        )
    return " ".join(sentences)
