"""A list of who works with whom: a row for each student, with their group's name."""

from collections.abc import Collection

from autograder.errors import UserError
from autograder.roster.parsing import parse_roster
from autograder.roster.roster_file import RosterFile, Row
from autograder.roster.spelling import name_words, squashed
from autograder.spreadsheets import Table

GroupRows = dict[str, list[Row]]  # the members' rows, by the group's name

GROUP_TITLES = ("group", "groups", "team", "gruppe", "groupe", "equipe", "grupo", "gruppo", "groep")
# The titles of the column that names a group, the best first.
_NAME_TITLES = ("group name", "team name", *GROUP_TITLES, "group code", "group id", "group number", "team id")


def parse_group_list(table: Table) -> RosterFile:
    """Parse the cells of a list of groups that was stored, or made from a roster."""
    return parse_roster("The list of groups", table)


def groups_in(group_list: RosterFile) -> GroupRows:
    """Sort a list's rows into their groups. Raises UserError if no column names the groups.

    Whoever has no group's name works alone. Case and spaces make no second group: the first spelling stays.
    """
    column = _name_column(group_list)
    first_spellings: dict[str, str] = {}
    groups: GroupRows = {}
    for row in group_list.rows_with_repeats:
        name = " ".join(row.cells[column].split())
        if name in ("", "-"):
            continue
        name = first_spellings.setdefault(name.casefold(), name)
        groups.setdefault(name, []).append(row)
    return groups


def group_named(folder: str, groups: Collection[str]) -> str | None:
    """Find the one group that a folder is named after. The folder's name may have lost its punctuation."""
    for spell in (name_words, squashed):
        wanted = spell(folder)
        found = [name for name in groups if spell(name) == wanted]
        if wanted and len(found) == 1:
            return found[0]
    return None


def _name_column(group_list: RosterFile) -> int:
    for title in _NAME_TITLES:
        column = group_list.column(title)
        if column is not None:
            return column
    raise UserError(
        f"{group_list.name} has no column titled Group or Team. Its columns: "
        f"{', '.join(group_list.titles)}. Give each student a row, with their group's name."
    )
