"""Puts the course's two settings files into the wheel. Hatch's `sources` table moves only folders."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CourseSettings(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":  # an editable install reads them from the checkout
            for name in ("course.toml", "nbgrader_config.py"):
                build_data["force_include"][name] = f"autograder/bundled/{name}"
