"""course.toml: what it may hold, and how it is read."""

import re
import tomllib
from datetime import date, datetime, time
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from autograder.errors import UserError
from autograder.formats import require_format
from autograder.sandbox.limits import Limits
from autograder.text import read_typed_text

FORMAT = 1
TOOLKIT = "nbchecks"  # the package that goes with any notebook that imports it
_DATE_ADVICE = "Write a time as 2027-02-01 23:59:00, with the seconds, or a date as 2027-02-01"


def _end_of_day(value: Any) -> Any:
    """A due date without a time lasts all of that day."""
    if isinstance(value, int | float):
        raise ValueError("a number is no date")
    if isinstance(value, str) and len(value.strip()) == len("2027-02-01"):
        value = date.fromisoformat(value.strip())
    if isinstance(value, date) and not isinstance(value, datetime):
        return datetime.combine(value, time(23, 59, 59))
    return value


def local(moment: datetime, zone: ZoneInfo) -> datetime:
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


Deadline = Annotated[datetime, BeforeValidator(_end_of_day)]
Separation = bool | Literal["auto"]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class QuestionSettings(_Table):
    review_if_uses: tuple[str, ...] = ()
    solution_is_public: bool = False


class AssignmentSettings(_Table):
    lesson: str | None = None
    separate_tests: Separation | None = None
    carry_forward: bool | None = None
    staff_files: tuple[str, ...] = ()
    review_if_uses: tuple[str, ...] = ()
    due: Deadline | None = None
    closes: Deadline | None = None
    grace_minutes: float = Field(default=0, ge=0, le=1e6)
    late_percent_per_day: float = Field(default=0, ge=0, le=100)
    late_percent_max: float = Field(default=100, ge=0, le=100)
    max_slip_days: int | None = Field(default=None, ge=0, strict=True)
    extensions: dict[str, Deadline] = {}
    weight: float | None = Field(default=None, ge=0, le=1e6)
    canvas_id: int | None = Field(default=None, gt=0)
    questions: dict[str, QuestionSettings] = {}


class TermSettings(_Table):
    slip_days: int = Field(default=0, ge=0, strict=True)
    drop_lowest: int = Field(default=0, ge=0, strict=True)
    never_drop: tuple[str, ...] = ()
    missing: Literal["zero", "left out"] | None = None


class CanvasSettings(_Table):
    url: str
    course_id: int = Field(gt=0)


class Settings(_Table):
    format: int = FORMAT
    separate_tests: Separation = "auto"
    carry_forward: bool = False
    hand_out: tuple[str, ...] = ()
    preload: tuple[str, ...] = ("numpy", "numpy.random", "pandas", "matplotlib.pyplot")
    review_if_uses: tuple[str, ...] = ()
    timezone: str = "UTC"
    limits: Limits = Limits()
    term: TermSettings = Field(default_factory=TermSettings)
    canvas: CanvasSettings | None = None
    assignments: dict[str, AssignmentSettings] = {}
    _limits_set: frozenset[str] = frozenset()

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError):
            raise ValueError(f"{name!r} is no time zone; write one such as America/New_York") from None
        return name

    @model_validator(mode="after")
    def _closes_after_due(self) -> Self:
        for name, own in self.assignments.items():
            if own.due and own.closes and local(own.closes, self.zone) < local(own.due, self.zone):
                raise ValueError(f"{name} `closes` before it is `due`")
        return self

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def sets_limit(self, name: str) -> bool:
        return name in self._limits_set

    def of(self, assignment: str) -> AssignmentSettings:
        return self.assignments.get(assignment) or AssignmentSettings()

    def separates(self, assignment: str) -> Separation:
        own = self.of(assignment).separate_tests
        return self.separate_tests if own is None else own

    def carries_forward(self, assignment: str) -> bool:
        own = self.of(assignment).carry_forward
        return self.carry_forward if own is None else own


def read_settings(path: Path) -> Settings:
    if not path.exists():
        return Settings()
    text = read_typed_text(path)
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        advice = _DATE_ADVICE if re.search(r"-\d\d[ T]\d?\d:\d\d(?![:\d])", text) else "Mend that line"
        raise UserError(f"{path} is not valid TOML: {error}. {advice}.") from None
    require_format(path, table.get("format"), FORMAT)
    try:
        settings = Settings.model_validate(table)
    except ValidationError as error:
        problems = "; ".join(dict.fromkeys(_describe(problem) for problem in error.errors()))
        raise UserError(f"{path}: {problems}.") from None
    settings._limits_set = frozenset(table.get("limits", ()))
    return settings


def _describe(problem: Any) -> str:
    place = ".".join(str(step) for step in problem["loc"])
    if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return f"`{place}` is not a setting. Its table may hold: {', '.join(_keys_beside(problem['loc']))}"
    if "separate_tests" in problem["loc"][-2:-1]:
        return f'`{place.partition("separate_tests")[0]}separate_tests` must be "auto", true or false'
    if "extensions" in problem["loc"] or problem["loc"][-1:] in [("due",), ("closes",)]:
        return f"`{place}` is no date and time. {_DATE_ADVICE}"
    if problem["type"] == "tuple_type":
        return f'`{place}` must be a list, such as ["name"]'
    return f"`{place}`: {problem['msg'].removeprefix('Value error, ')}".removeprefix("``: ")


def _keys_beside(place: tuple[str, ...]) -> list[str]:
    tables: dict[int, type[_Table]] = {1: Settings, 3: AssignmentSettings, 5: QuestionSettings}
    tables[2] = TermSettings if place[0] == "term" else CanvasSettings
    return list(vars(Limits()) if place[0] == "limits" else tables[len(place)].model_fields)
