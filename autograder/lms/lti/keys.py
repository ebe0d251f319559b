"""Our key. The private half signs what we send to the LMS, which fetches the public half from /lti/keys."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock
from pylti1p3.dynamic_registration import generate_key_pair
from pylti1p3.registration import Registration

from autograder.course import CourseFolder
from autograder.files import write_atomically
from autograder.formats import read_json, to_json
from autograder.lms.lti.store import FORMAT, private_path

_FILE = "key.json"
_BITS = 2048


@dataclass(frozen=True)
class KeyPair:
    """Both halves, in PEM. The field names are the file's format."""

    private: str = field(default="", repr=False)
    public: str = ""

    @property
    def public_set(self) -> dict[str, Any]:
        """The public half, as a JSON Web Key Set."""
        return {"keys": [Registration.get_jwk(self.public)]}


def our_key(course: CourseFolder) -> KeyPair:
    """Read the course's key. The first call makes it."""
    path = private_path(course, _FILE)
    with FileLock(path.with_suffix(".lock")):
        key = read_json(KeyPair, path, FORMAT, "Delete it, and a new key is made.")
        return key if key.private else _write_new_key(path)


def rotate_key(course: CourseFolder) -> None:
    """Replace the key. The old one is withdrawn at once, since the reason may be that it has leaked."""
    path = private_path(course, _FILE)
    with FileLock(path.with_suffix(".lock")):
        _write_new_key(path)


def _write_new_key(path: Path) -> KeyPair:
    key = KeyPair(*generate_key_pair(_BITS))
    write_atomically(path, to_json(key, format=FORMAT), private=True)
    return key
