"""Giving each account a folder id that never changes.

Results and marks are stored under the folder id, so an account that comes again must get the id that it had.
A new account gets its key, made safe. Ids differ by more than case, since some file systems ignore that.

>>> accounts = [Account("lms", "Ada"), Account("lms", "ada"), Account("lms", "ben#2")]
>>> ids = assign_folder_ids(ClassRecord(), accounts, [], Sources(), are_teams=False)
>>> [ids[account] for account in accounts]
['Ada', 'ada-be1bdd', 'ben_2']
"""

from collections.abc import Collection, Iterable
from dataclasses import replace

from autograder.files import digest
from autograder.roster.accounts import FOLDER, Account, Sources
from autograder.roster.class_record import ClassRecord
from autograder.roster.file_names import safe_id
from autograder.roster.index import StudentIndex


def assign_folder_ids(
    record: ClassRecord,
    accounts: Iterable[Account],
    folders: Collection[str],
    sources: Sources,
    are_teams: bool,
) -> dict[Account, str]:
    """Give each account its folder id, and enter it in `record`. `folders` are those in submitted/.

    If the accounts `are_teams`, new ids start with "team-": a team's number can equal a student's.
    """
    registry = _FolderIds(record, folders, sources)
    ids = {}
    for account in sorted(set(accounts), key=_order_of_claims):
        student = registry.find(account)
        if not student:
            named_after = replace(account, key=f"team-{account.key}") if are_teams else account
            student = registry.new_id(named_after)
        registry.enter(student, account)
        ids[account] = student
    return ids


def _order_of_claims(account: Account) -> tuple[bool, str, str]:
    """A key that is fit to be a folder's name has first claim to it."""
    needs_changing = safe_id(account.key) != account.key
    return needs_changing, account.key, account.name


class _FolderIds:
    """The folder ids of one assignment, and the accounts that have them."""

    def __init__(self, record: ClassRecord, folders: Collection[str], sources: Sources) -> None:
        self._accounts = record.senders
        self._folders = folders
        self._sources = sources
        self._taken = {student.casefold() for student in (*record.senders, *folders)}

        # The kind of each id is its source. The last entry wins, so exact keys are added last.
        self._index = StudentIndex[str]()
        for student, account in record.senders.items():
            self._index.add(student, [(account.source, self._stable_key(account))])
        for student, account in record.senders.items():
            self._index.add(student, [(account.source, account.key)])

    def find(self, account: Account) -> str | None:
        """Find the id that this account has already, by its exact key or else by its stable key."""
        for key in (account.key, self._stable_key(account)):
            students = self._index.with_id(key, account.source)
            if students:
                return students[-1]
        return None

    def new_id(self, account: Account) -> str:
        """Choose an id for an account that has none."""
        key = self._sources[account.source].stable_key(account)[0]
        wanted = safe_id(key)
        owner = self._accounts.get(wanted)
        if owner is None and wanted in self._folders:
            return wanted  # staff made that folder by hand
        # A plain folder adds to an LMS's download, as when a student sends their notebook by email.
        if owner and wanted == key and (owner.source == FOLDER) != (account.source == FOLDER):
            return wanted
        for choice in (wanted, safe_id(account.key)):
            if choice.casefold() not in self._taken:
                return choice
        return f"{wanted}-{digest(account.source, account.key)[:6]}"

    def enter(self, student: str, account: Account) -> None:
        """Record that `account` has this id. A plain folder never replaces an account in an LMS."""
        previous = self._accounts.get(student, account)
        if account.source != FOLDER or previous.source == FOLDER:
            name = account.name or previous.name
            self._accounts[student] = replace(account, name=name, email=previous.email)
        self._index.add(student, [(account.source, account.key), (account.source, self._stable_key(account))])
        self._taken.add(student.casefold())

    def _stable_key(self, account: Account) -> str:
        # No id holds this character, so a key of several parts equals no key of one.
        return "\0".join(self._sources[account.source].stable_key(account))
