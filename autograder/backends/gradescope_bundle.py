"""One assignment as a Gradescope zip carries it.

It is the finished plan, not the course's settings files: those can name students and hold passwords.
"""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.files import read_tree
from autograder.formats import from_json, to_json
from autograder.model import Plan

_DESCRIPTION, _HANDOUT = "assignment.json", "handout"


@dataclass(frozen=True)
class Bundle:
    plan: Plan
    preload: tuple[str, ...]
    visibility: str  # of the results of hidden tests
    require_sandbox: bool

    def files(self) -> dict[str, bytes]:
        description = to_json(replace(self, plan=replace(self.plan, files={})))
        handout = {f"{_HANDOUT}/{name}": data for name, data in self.plan.files.items()}
        return {_DESCRIPTION: description.encode(), **handout}

    @classmethod
    def read(cls, folder: Path) -> "Bundle":
        bundle = from_json(cls, json.loads((folder / _DESCRIPTION).read_bytes()))
        return replace(bundle, plan=replace(bundle.plan, files=read_tree(folder / _HANDOUT)))
