"""Who is the same student from one assignment to the next, where their folder ids may differ.

Some systems number students anew for each assignment. So each student gets an `Identity`, with the ids that
last and the spellings of their name, and identities are joined by an id or else by a name that nobody else
has. In doubt, two stay apart.

>>> ada = {("email", "ada@example.edu")}
>>> classes = {"hw1": [Identity(ada, set(), {"hw1": "7301"})], "hw2": [Identity(ada, set(), {"hw2": "88"})]}
>>> [identity.ids for identity in join_identities(classes)]
[{'hw1': '7301', 'hw2': '88'}]
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from autograder.course import CourseFolder
from autograder.model import Person
from autograder.roster.accounts import ANY_KIND, SITE, Account, IdRules, Sources
from autograder.roster.class_record import ClassRecord
from autograder.roster.index import Id, StudentIndex
from autograder.roster.matching import match_class
from autograder.roster.roster_file import Field, Row
from autograder.roster.site_roster import is_self_named, rows_from_lms, site_ids_on
from autograder.roster.spelling import id_key, spellings


@dataclass(eq=False)
class Identity:
    """All that tells who a student is, in one assignment or in several."""

    keys: set[Id]  # the ids that last from one assignment to the next
    names: set[str]  # as `spellings` has them
    ids: dict[str, str] = field(default_factory=dict)  # their folder id, by assignment
    is_unsure: bool = False  # their other work may be under another identity
    is_self_named: bool = False  # only an LMS, in which they can change it, vouches for their name

    def contradicts(self, other: "Identity") -> bool:
        """Whether two identities that share no id both have one of the same kind, and so are two people."""
        kinds = {kind for kind, _ in self.keys}
        other_kinds = {kind for kind, _ in other.keys}
        shared_kinds = kinds & other_kinds
        return bool(shared_kinds - {ANY_KIND})

    def shares_assignment_with(self, other: "Identity") -> bool:
        """Whether one assignment has them both, which makes them two people."""
        return not self.ids.keys().isdisjoint(other.ids)


_Search = Callable[[StudentIndex[Identity], Identity], list[Identity]]


def identify_class(
    course: CourseFolder, assignment: str, record: ClassRecord, people: Iterable[Person], sources: Sources
) -> dict[str, Identity]:
    """Work out the identity of each of one assignment's students, by folder id."""
    people_by_id = {person.id: person for person in people}
    roster = record.stored_roster()
    accounts = record.accounts_of(people_by_id)
    rows = match_class(course, assignment, roster, accounts, sources, record.site_ids).rows if roster else {}

    site_ids = site_ids_on(roster)
    from_lms = rows_from_lms(roster)

    identities = {}
    for student, account in accounts.items():
        person = people_by_id[student]
        row = rows.get(student)
        keys = _lasting_ids(person, account, row, sources[account.source])
        if site_id := record.site_ids.get(student) or (row and site_ids.get(row)):
            keys.add((SITE, id_key(site_id)))
        names = spellings(person.name or account.name)
        identities[student] = Identity(
            keys, names, {assignment: student}, is_self_named=is_self_named(account, row, from_lms)
        )

    # What several students have, such as N/A for a missing id, tells nobody apart.
    owners = Counter[Id]()
    for identity in identities.values():
        owners.update(identity.keys)
    for identity in identities.values():
        identity.keys = {key for key in identity.keys if owners[key] == 1}
    return identities


def join_identities(classes: Mapping[str, Iterable[Identity]], by_name: bool = True) -> list[Identity]:
    """Join the identities of several assignments into one for each student. Those given are not changed."""
    joined: list[Identity] = []
    for assignment, identities in classes.items():
        unmatched = list(identities)
        for search in (with_same_id, _with_same_name) if by_name else (with_same_id,):
            available = [identity for identity in joined if assignment not in identity.ids]
            unmatched = _join_unique(available, unmatched, search)
        joined += [replace(identity, is_unsure=False) for identity in unmatched]

    incomplete = [identity for identity in joined if len(identity.ids) < len(classes)]
    for identity in incomplete:
        identity.is_unsure = any(_may_be_same(identity, other) for other in incomplete)
    return joined


def _lasting_ids(person: Person, account: Account, row: Row | None, rules: IdRules) -> set[Id]:
    ids: set[Id] = {(Field.EMAIL, id_key(person.email))}
    if row:
        ids.update(row.ids)
    # A folder that is named after a participant number says no more than that number does.
    if (Field.PARTICIPANT, account.key) not in ids:
        stable_key = " ".join(rules.stable_key(account))
        ids.add((rules.id_kind, id_key(stable_key)))
    return {(str(kind), key) for kind, key in ids if key and kind and kind != Field.PARTICIPANT}


def _join_unique(known: list[Identity], new: list[Identity], search: _Search) -> list[Identity]:
    """Add each new identity to the known one that only it finds, if it finds no other. Return the rest."""
    index = StudentIndex[Identity]()
    for identity in known:
        index.add(identity, identity.keys, identity.names)
    found = [search(index, identity) for identity in new]
    claims = Counter[Identity]()
    for candidates in found:
        claims.update(candidates)

    unmatched = []
    for identity, candidates in zip(new, found, strict=True):
        if len(candidates) == 1 and claims[candidates[0]] == 1:
            # These are not updated in place, since `match` may still share them with the caller's identity.
            match = candidates[0]
            match.keys = match.keys | identity.keys
            match.names = match.names | identity.names
            match.ids = match.ids | identity.ids
            match.is_self_named |= identity.is_self_named
        else:
            unmatched.append(identity)
    return unmatched


def with_same_id(index: StudentIndex[Identity], identity: Identity) -> list[Identity]:
    """Find those who have one of this identity's keys as the same kind of id, or where a kind is unknown."""
    found = []
    for kind, key in identity.keys:
        if kind == ANY_KIND:
            found += index.with_id(key)
        else:
            found += index.with_id(key, kind, ANY_KIND)
    return list(dict.fromkeys(found))


def _with_same_name(index: StudentIndex[Identity], identity: Identity) -> list[Identity]:
    namesakes = [] if identity.is_self_named else index.with_name(*identity.names)
    return [
        namesake for namesake in namesakes if not (namesake.contradicts(identity) or namesake.is_self_named)
    ]


def _may_be_same(identity: Identity, other: Identity) -> bool:
    """Whether two identities that were not joined could still be one student."""
    if identity.shares_assignment_with(other):
        return False
    if identity.names & other.names or identity.keys & other.keys:
        return True
    either_is_nameless = not (identity.names and other.names)
    return either_is_nameless and not identity.contradicts(other)
