"""Puts the course's settings and the students' pages into the wheel. Hatch's `sources` moves only folders."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CourseSettings(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":  # an editable install reads them from the checkout
            for name in ("course.toml", "nbgrader_config.py", "docs/students.md", "docs/poker-helpers.md"):
                build_data["force_include"][name] = f"autograder/bundled/{name}"
