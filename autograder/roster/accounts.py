"""A student as one LMS knows them, and what this package needs to know of that system's ids."""

from dataclasses import dataclass

from autograder.roster.roster_file import Field, RosterFile, Row

FOLDER = "folder"  # the source of work that came from no LMS
SITE = "site"  # the source of work that was handed in on our own site
LTI = "lti"  # the source of an account on that site whose student comes by the LMS's link
ANY_KIND = "folder"  # the kind of an id that could be of any kind, as a folder's name could


@dataclass(frozen=True)
class Account:
    """A student or a team, as a download names them."""

    source: str  # the name of the LMS, or FOLDER
    key: str  # their id in that source
    name: str = ""  # as the download spells it
    email: str = ""  # learnt from a roster that matched them by id


class IdRules:
    """What one system's ids mean. Every LMS adapter is one of these, and the defaults suit a plain folder.

    The three main rules answer separate questions:

    - `rows_by_id`: which row of this assignment's roster is the account's? By default, names are compared
      when no id matches. Forbid that if the system's ids are on its rosters, or an account that the roster
      lacks is taken for a namesake.
    - `id_kind`: under which id is the same student known in the next assignment?
    - `is_own_roster`: can a row without work be given an account, so that feedback reaches that student too?
    """

    # Which of a roster's ids an account's key is, such as Field.USERNAME. It links a student's assignments.
    # Leave it empty if the key changes from one assignment to the next.
    id_kind: str = ANY_KIND

    # Whether an account's key is what a roster has as Field.PARTICIPANT.
    uses_participant_numbers = False

    # Whether an account's key can equal a stranger's id on the roster by chance.
    ids_may_coincide = False

    # The first and last names of users who are on the system's rosters, but are no students.
    test_students: tuple[tuple[str, str], ...] = ()

    def stable_key(self, account: Account) -> tuple[str, ...]:
        """Return what stays the same in all of a student's attempts. Its first part names their folder."""
        return (account.key,)

    def rows_by_id(self, roster: RosterFile, account: Account) -> list[Row] | None:
        """Find the rows that have this account's id.

        An empty list means that the student is not in the class. None means that this roster's ids cannot
        tell, and then names are compared.
        """
        rows = roster.with_id(account.email, Field.EMAIL) or roster.with_id_or_mailbox(account.key)
        if not rows and account.source == FOLDER:
            rows = roster.with_id_or_mailbox(account.name)
        return rows or None

    def is_own_roster(self, roster: RosterFile) -> bool:
        """Whether each row's best id is this system's key, which gives those who sent nothing an account."""
        return False


class Sources(dict[str, IdRules]):
    """The rules of each system, by its name. Any other source gets the defaults."""

    def __missing__(self, source: str) -> IdRules:
        return IdRules()

    def of_participants(self) -> str | None:
        """Name the system whose keys are participant numbers."""
        return next((name for name, rules in self.items() if rules.uses_participant_numbers), None)

    def of_roster(self, roster: RosterFile) -> str:
        """Name the system whose keys the roster holds, or else FOLDER."""
        return next((name for name, rules in self.items() if rules.is_own_roster(roster)), FOLDER)

    def is_test_student(self, row: Row) -> bool:
        """Whether any system adds a user of this row's name to its rosters."""
        name = (row.person.first_name, row.person.last_name)
        return any(name in rules.test_students for rules in self.values())
