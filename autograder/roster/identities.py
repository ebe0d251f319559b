"""Who is the same student from one assignment to the next, where their ids may differ."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from autograder.course import CourseFolder
from autograder.lms.roll import remembered_roster
from autograder.lms.systems import system_named
from autograder.model import Person
from autograder.roster.enrolment import Enrolment
from autograder.roster.folder_ids import senders_of
from autograder.roster.matching import match_class
from autograder.roster.roster_file import Field
from autograder.roster.spelling import id_key, spellings

Key = tuple[str, str]  # the kind of id, and the id
_ANY_KIND = "folder"


@dataclass
class Identity:
    keys: set[Key]
    names: set[str]  # as `spellings` has them
    ids: dict[str, str] = field(default_factory=dict)  # by assignment
    is_unsure: bool = False  # their other work may be under another identity

    def contradicts(self, other: "Identity") -> bool:
        kinds = {kind for kind, _ in self.keys} & {kind for kind, _ in other.keys}
        return bool(kinds - {_ANY_KIND})


def identities(
    course: CourseFolder, assignment: str, enrolment: Enrolment, people: Iterable[Person]
) -> dict[str, Identity]:
    by_id, roster = {person.id: person for person in people}, remembered_roster(enrolment)
    senders, found = senders_of(enrolment, by_id), {}
    rows = match_class(course, assignment, roster, senders).rows if roster else {}
    for student, sender in senders.items():
        person, system = by_id[student], system_named(sender.source)
        keys: set[Key] = {
            (Field.EMAIL, id_key(person.email)),
            *(rows[student].ids if student in rows else ()),
        }
        if (Field.PARTICIPANT, sender.key) not in keys:
            keys.add((system.id_kind, id_key(" ".join(system.identity(sender)))))
        lasting = {(str(kind), key) for kind, key in keys if key and kind not in ("", Field.PARTICIPANT)}
        found[student] = Identity(lasting, spellings(person.name or sender.name), {assignment: student})
    # What several students have, such as N/A for a missing id, tells nobody apart.
    owners = Counter(key for identity in found.values() for key in identity.keys)
    for identity in found.values():
        identity.keys = {key for key in identity.keys if owners[key] == 1}
    return found


def across(classes: Mapping[str, Iterable[Identity]]) -> list[Identity]:
    """By ids that last, or else by a name that nobody else has. In doubt, two stay apart."""
    known: list[Identity] = []
    for assignment, members in classes.items():
        pending = list(members)
        for candidates in (_by_key, _by_name):
            found = candidates([one for one in known if assignment not in one.ids], pending)
            claims = Counter(id(one) for ones in found for one in ones)
            unmatched = []
            for new, ones in zip(pending, found, strict=True):
                if len(ones) == 1 and claims[id(ones[0])] == 1:
                    ones[0].keys, ones[0].names = ones[0].keys | new.keys, ones[0].names | new.names
                    ones[0].ids = ones[0].ids | new.ids
                else:
                    unmatched.append(new)
            pending = unmatched
        known += [Identity(one.keys, one.names, one.ids) for one in pending]
    partial = [one for one in known if len(one.ids) < len(classes)]
    for one in partial:
        apart = (other for other in partial if not one.ids.keys() & other.ids.keys())
        one.is_unsure = any(_may_be_one(one, other) for other in apart)
    return known


def _may_be_one(one: Identity, other: Identity) -> bool:
    is_nameless = not (one.names and other.names) and not one.contradicts(other)
    return is_nameless or bool(one.names & other.names or one.keys & other.keys)


def _by_key(known: list[Identity], new: list[Identity]) -> list[list[Identity]]:
    index = defaultdict(list)
    for place, one in enumerate(known):
        for kind, key in one.keys:
            index[key].append((kind, place))
    found = []
    for one in new:
        shared = ((kind, *other) for kind, key in one.keys for other in index[key])
        places = {place for kind, its, place in shared if kind == its or _ANY_KIND in (kind, its)}
        found.append([known[place] for place in places])
    return found


def _by_name(known: list[Identity], new: list[Identity]) -> list[list[Identity]]:
    return [[old for old in known if old.names & one.names and not old.contradicts(one)] for one in new]
