"""Who a student of the LMS is, among the people whom the course knows from rosters and from collected work.

A wrong match would give one student another's feedback and grade. So a name never makes a match: it can only
speak against one, or keep someone from being taken as new.

- They *are* a known person if an id of theirs is that person's alone, and the names agree.
- They are *new* if no known person who is still unmatched could be them.
- Anything else is in doubt, and is for staff to settle.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field

from autograder.course import CourseFolder
from autograder.lms.lti.claims import Member
from autograder.lms.site.site_class import SiteClass
from autograder.model import Person
from autograder.roster.accounts import ANY_KIND, SITE
from autograder.roster.identities import Identity, join_identities
from autograder.roster.index import Id, StudentIndex
from autograder.roster.links import LinkedStudent, Links
from autograder.roster.roster_file import Field
from autograder.roster.spelling import id_key, name_words, names_agree, spellings, squashed

# A roster's ID may be any system's, so a different one does not show that two people are two.
_COMPARABLE_KINDS = {Field.USERNAME, Field.NUMBER, Field.EMAIL}


@dataclass(eq=False)
class KnownPerson:
    """A student of the site, or someone in an assignment's class who is not one yet."""

    person: Person
    ids: set[Id]
    folders: dict[str, str] = field(default_factory=dict)  # their folder id, by assignment
    linked: LinkedStudent | None = None

    @property
    def key(self) -> str:
        """What a form calls them."""
        return self.linked.id if self.linked else "/".join(min(self.folders.items()))

    @property
    def label(self) -> str:
        known_as = sorted({key for kind, key in self.ids if kind != SITE})
        if not self.linked:
            known_as += [f"{folder} in {assignment}" for assignment, folder in self.folders.items()]
        return f"{self.person.name or 'No name'} ({', '.join(known_as)})"

    @property
    def kinds(self) -> frozenset[str]:
        return frozenset(kind for kind, _ in self.ids)


class KnownPeople:
    """Everyone whom the course knows now. Those who are `unmatched` are no user of the LMS `issuer` yet."""

    def __init__(self, course: CourseFolder, issuer: str) -> None:
        everyone = _everyone(course)
        self.unmatched = {one.key: one for one in everyone if not (one.linked and one.linked.user_in(issuer))}
        self._index = StudentIndex[KnownPerson]()
        for known in everyone:
            self._index.add(known, known.ids, _name_keys(known.person))

    def sharing_id(self, member: Member) -> list[KnownPerson]:
        """Find all who have one of the member's ids. A roster may have it under any title."""
        return list(dict.fromkeys(known for _, key in member.ids for known in self._index.with_id(key)))

    def has_id(self, key: str) -> bool:
        return bool(self._index.with_id(key))

    def certainly(self, member: Member) -> KnownPerson | None:
        """Find the unmatched person who the member is by their ids, if there is no doubt."""
        found = self.sharing_id(member)
        if len(found) != 1 or found[0].key not in self.unmatched:
            return None
        [known] = found
        if member.person.name and known.person.name:
            # People can change their own email address in an LMS, so it does not outweigh the name.
            return known if names_agree(member.person.name, known.person.name) else None
        is_same_kind = any(
            (kind, key) in known.ids or (ANY_KIND, key) in known.ids for kind, key in member.ids
        )
        return known if is_same_kind else None

    def likely(self, member: Member) -> list[KnownPerson]:
        """List the unmatched people of whom an id or the name suggests that the member is one."""
        mailbox, _, _ = id_key(member.person.email).partition("@")
        by_lookalike = self._index.with_id(mailbox) + self._index.with_id(id_key(member.id))
        by_name = self._index.with_name(*_name_keys(member.person))
        namesakes = [known for known in by_name if _are_alike(member.person, known.person)]
        found = dict.fromkeys(self.sharing_id(member) + by_lookalike + namesakes)
        return [known for known in found if known.key in self.unmatched]

    def is_new(self, member: Member) -> bool:
        """Whether the member can be nobody whom the course knows."""
        if self.sharing_id(member) or self.likely(member):
            return False
        # Another name may be a nickname or a new surname. It takes another id of one kind to tell two apart.
        kinds = {kind for kind, _ in member.ids} & _COMPARABLE_KINDS
        return all(known.kinds & kinds for known in self.unmatched.values())


def _name_keys(person: Person) -> Iterable[str]:
    return {*name_words(person.name), *spellings(person.name)}


def _are_alike(person: Person, other: Person) -> bool:
    return names_agree(person.name, other.name) or squashed(person.last_name) == squashed(other.last_name)


def _everyone(course: CourseFolder) -> list[KnownPerson]:
    """List the site's students, and then all others in any assignment's class, joined by their ids alone."""
    linked = {
        one.id: KnownPerson(one.person, set(one.ids), linked=one) for one in Links(course.root).students()
    }
    unlinked: dict[str, list[Identity]] = {}  # by assignment
    people: dict[str, dict[str, Person]] = {}  # by assignment, and then by folder id
    for assignment in course.assignments():
        site_class = SiteClass(course, assignment)
        people[assignment] = site_class.matching.people
        for folder, identity in site_class.matching.identities.items():
            if known := linked.get(site_class.site_ids.get(folder, "")):
                known.ids |= identity.keys
                known.folders[assignment] = folder
            else:
                unlinked.setdefault(assignment, []).append(identity)

    everyone = list(linked.values())
    for identity in join_identities(unlinked, by_name=False):
        versions = [people[assignment][folder] for assignment, folder in identity.ids.items()]
        fullest = max(versions, key=lambda person: (bool(person.first_name), bool(person.name)))
        everyone.append(KnownPerson(fullest, identity.keys, identity.ids))
    return everyone
