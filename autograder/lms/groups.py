"""A list of who works with whom: a row for each student, with their group's name."""

from collections import defaultdict
from collections.abc import Collection

from autograder.errors import UserError
from autograder.roster.roster_file import RosterFile, Row
from autograder.roster.spelling import name_words, squashed

GROUP_TITLES = ("group", "groups", "team", "gruppe", "groupe", "equipe", "grupo", "gruppo", "groep")
_NAME_TITLES = ("group name", "team name", *GROUP_TITLES, "group code", "group id", "group number", "team id")


def groups_in(group_list: RosterFile) -> dict[str, list[Row]]:
    """Whoever has no group's name works alone. Case and spaces make no second group."""
    columns = (group_list.column(title) for title in _NAME_TITLES)
    if (column := next((index for index in columns if index is not None), None)) is None:
        raise UserError(
            f"{group_list.name} has no column titled Group or Team. Its columns: "
            f"{', '.join(group_list.titles)}. Give each student a row, with their group's name."
        )
    names: dict[str, str] = {}
    groups = defaultdict(list)
    for row in (*group_list.rows, *group_list.repeats):
        if (name := " ".join(row.cells[column].split())) not in ("", "-"):
            groups[names.setdefault(name.casefold(), name)].append(row)
    return dict(groups)


def group_named(folder: str, groups: Collection[str]) -> str | None:
    """A folder's name may have lost the punctuation of its group's."""
    for spelt in (name_words, squashed):
        if spelt(folder) and len(found := [name for name in groups if spelt(name) == spelt(folder)]) == 1:
            return found[0]
    return None
