"""course.toml: what it may hold, and how it is read.

Each table of the file is a pydantic model here, and each setting a field. docs/course-toml.md says what they
mean, and a test fails for a setting that it does not mention.
"""

import re
import tomllib
from datetime import date, datetime, time
from functools import partial
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from autograder.addresses import is_secure, origin_of
from autograder.errors import UserError
from autograder.formats import require_format
from autograder.model import Credit
from autograder.sandbox.limits import Limits
from autograder.text import read_typed_text

FORMAT = 1
TOOLKIT = "nbchecks"  # the package that goes with any notebook that imports it
_USUAL_LIBRARIES = (
    "numpy", "numpy.random", "pandas", "matplotlib.pyplot", "seaborn",
    "sklearn.ensemble", "sklearn.linear_model",
)  # fmt: skip
_TIME_WITHOUT_SECONDS = re.compile(r"-\d\d[ T]\d?\d:\d\d(?![:\d])")  # which TOML does not allow
_DATE_ADVICE = "Write a time as 2027-02-01 23:59:00, with the seconds, or a date as 2027-02-01"


def _at_time(time_of_day: time, value: Any) -> Any:
    """Give a date without a time this one. Pydantic checks anything else."""
    if isinstance(value, int | float):
        raise ValueError("a number is no date")  # Pydantic would take it for a Unix time.
    if isinstance(value, str) and len(value.strip()) == len("2027-02-01"):
        value = date.fromisoformat(value.strip())
    if isinstance(value, date) and not isinstance(value, datetime):
        return datetime.combine(value, time_of_day)
    return value


def in_zone(moment: datetime, zone: ZoneInfo) -> datetime:
    """Express a time in `zone`. One that has no zone is taken to be in it already."""
    return moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)


def _absolute_folder(text: str) -> str:
    """Check a folder of shared data by its text. Either system's form will do, since course.toml travels."""
    path = PurePosixPath(text) if text.startswith("/") else PureWindowsPath(text)
    if not path.is_absolute() or "\0" in text:
        raise ValueError(f'{text!r} is no absolute path; write one such as "/srv/data"')
    if path.parent == path or ".." in path.parts:
        raise ValueError(f"{text!r} would open too much; name the data's own folder, without `..`")
    return text


def _secure_address(text: str) -> str:
    if not is_secure(text):
        raise ValueError(f"{text!r} is no https address; write one such as https://lms.example.edu")
    return text


SecureAddress = Annotated[str, AfterValidator(_secure_address)]
SharedFolder = Annotated[str, AfterValidator(_absolute_folder)]
Deadline = Annotated[datetime, BeforeValidator(partial(_at_time, time(23, 59, 59)))]
Opening = Annotated[datetime, BeforeValidator(partial(_at_time, time(0, 0)))]
Separation = bool | Literal["auto"]


class _Table(BaseModel):
    """A table of course.toml. An unknown key is an error, since it is probably a misspelt setting."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class QuestionSettings(_Table):
    """The table `[assignments.<name>.questions.<key>]`."""

    review_if_uses: tuple[str, ...] = ()
    solution_is_public: bool = False
    credit: Credit | None = None


class AssignmentSettings(_Table):
    """The table `[assignments.<name>]`. Where the course has the same setting, None defers to it."""

    lesson: str | None = None
    separate_tests: Separation | None = None
    carry_forward: bool | None = None
    staff_files: tuple[str, ...] = ()
    shared_data: tuple[SharedFolder, ...] = ()
    review_if_uses: tuple[str, ...] = ()
    opens: Opening | None = None
    due: Deadline | None = None
    closes: Deadline | None = None
    grace_minutes: float = Field(default=0, ge=0, le=1e6)
    late_percent_per_day: float = Field(default=0, ge=0, le=100)
    late_percent_max: float = Field(default=100, ge=0, le=100)
    max_slip_days: int | None = Field(default=None, ge=0, strict=True)
    extensions: dict[str, Deadline] = {}
    counts: Literal["latest", "best"] = "latest"
    before_due: Literal["visible", "score", "hints"] = "visible"
    results_per_day: int = Field(default=5, ge=0, strict=True)
    regrade_days: float = Field(default=7, ge=0, le=1000)
    weight: float | None = Field(default=None, ge=0, le=1e6)
    canvas_id: int | None = Field(default=None, gt=0)
    questions: dict[str, QuestionSettings] = {}

    @property
    def credits(self) -> dict[str, Credit]:
        """The `credit` of each question that has one, by key."""
        return {key: question.credit for key, question in self.questions.items() if question.credit}


class TermSettings(_Table):
    """The table `[term]`."""

    slip_days: int = Field(default=0, ge=0, strict=True)
    drop_lowest: int = Field(default=0, ge=0, strict=True)
    never_drop: tuple[str, ...] = ()
    missing: Literal["zero", "left out"] | None = None


class SiteSettings(_Table):
    """The table `[site]`: what one student may hand in for one assignment."""

    attempts_per_hour: int = Field(default=60, ge=1, strict=True)
    space_mb: float = Field(default=200, gt=0, le=1e6)


class CanvasSettings(_Table):
    """The table `[canvas]`."""

    url: str
    course_id: int = Field(gt=0)


class LtiSettings(_Table):
    """The table `[lti]`: one LMS, and one course in it. Until there is a `context_id`, nobody is let in."""

    # Some systems' ids are digits, which people write without quotes.
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    issuer: SecureAddress
    client_id: str = Field(min_length=1)
    deployment_ids: tuple[str, ...] = ()
    auth_url: SecureAddress
    token_url: SecureAddress
    keys_url: SecureAddress
    context_id: str = ""
    token_audience: str = ""
    service_urls: tuple[SecureAddress, ...] = ()

    @property
    def origins(self) -> set[str]:
        """The servers that are the LMS's. No request goes to any other."""
        urls = (self.issuer, self.auth_url, self.token_url, self.keys_url, *self.service_urls)
        return {origin_of(url) for url in urls}

    def may_reach(self, url: str) -> bool:
        """Whether this is a secure address on one of the `origins`."""
        return is_secure(url) and origin_of(url) in self.origins


class Settings(_Table):
    """The whole file. The defaults also serve a course that has none."""

    format: int = FORMAT
    separate_tests: Separation = "auto"
    carry_forward: bool = False
    hand_out: tuple[str, ...] = ()
    shared_data: tuple[SharedFolder, ...] = ()
    preload: tuple[str, ...] = _USUAL_LIBRARIES
    review_if_uses: tuple[str, ...] = ()
    timezone: str = "UTC"
    limits: Limits = Limits()
    term: TermSettings = Field(default_factory=TermSettings)
    site: SiteSettings = Field(default_factory=SiteSettings)
    canvas: CanvasSettings | None = None
    lti: LtiSettings | None = None
    assignments: dict[str, AssignmentSettings] = {}
    _limits_set: frozenset[str] = frozenset()  # the keys that the file has in `[limits]`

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
        for name, table in self.assignments.items():
            if not (table.due and table.closes):
                continue
            if in_zone(table.closes, self.zone) < in_zone(table.due, self.zone):
                raise ValueError(f"{name} `closes` before it is `due`")
        return self

    @property
    def zone(self) -> ZoneInfo:
        """The course's time zone."""
        return ZoneInfo(self.timezone)

    @property
    def packages(self) -> tuple[str, ...]:
        """The packages that may go with a notebook: those of `hand_out`, and nbchecks."""
        return (*self.hand_out, TOOLKIT)

    def sets_limit(self, name: str) -> bool:
        """Whether the file states this limit, even with its default value."""
        return name in self._limits_set

    def of(self, assignment: str) -> AssignmentSettings:
        """Return an assignment's table, or the defaults if it has none."""
        return self.assignments.get(assignment) or AssignmentSettings()

    def due_of(self, assignment: str) -> datetime | None:
        """Return an assignment's `due` on the course's clock."""
        due = self.of(assignment).due
        return due and in_zone(due, self.zone)

    def is_open(self, assignment: str, now: datetime) -> bool:
        """Whether students can fetch an assignment from the site, and hand it in there."""
        opens = self.of(assignment).opens
        return opens is not None and in_zone(opens, self.zone) <= now

    def separates(self, assignment: str) -> Separation:
        """Return the `separate_tests` that holds for an assignment: its own, or else the course's."""
        override = self.of(assignment).separate_tests
        return self.separate_tests if override is None else override

    def carries_forward(self, assignment: str) -> bool:
        """Return the `carry_forward` that holds for an assignment: its own, or else the course's."""
        override = self.of(assignment).carry_forward
        return self.carry_forward if override is None else override

    def shared_folders(self, assignment: str) -> tuple[str, ...]:
        """Return the `shared_data` that holds for an assignment: the course's and its own."""
        return tuple(sorted({*self.shared_data, *self.of(assignment).shared_data}))


def read_settings(path: Path) -> Settings:
    """Read course.toml, or return the defaults if it does not exist. Raises `UserError` for a faulty one."""
    if not path.exists():
        return Settings()
    return parse_settings(read_typed_text(path), path)


def parse_settings(text: str, path: Path) -> Settings:
    """Read the text of a course.toml. Raises `UserError`, which names `path`, for a faulty one."""
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        advice = _DATE_ADVICE if _TIME_WITHOUT_SECONDS.search(text) else "Mend that line"
        raise UserError(f"{path} is not valid TOML: {error}. {advice}.") from None
    require_format(path, document.get("format"), FORMAT)
    try:
        settings = Settings.model_validate(document)
    except ValidationError as error:
        # A union's members each report the same mistake.
        problems = dict.fromkeys(_describe(problem) for problem in error.errors())
        raise UserError(f"{path}: {'; '.join(problems)}.") from None
    settings._limits_set = frozenset(document.get("limits", ()))
    return settings


def _describe(problem: Any) -> str:
    """Put one of pydantic's errors into words for someone who is editing the file."""
    location = problem["loc"]  # the keys that lead to the value
    if location[-2:-1] in [("shared_data",), ("deployment_ids",), ("service_urls",)]:
        location = location[:-1]  # The last key is a position in the list.
    setting = ".".join(str(key) for key in location)
    if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return f"`{setting}` is not a setting. Its table may hold: {', '.join(_settings_beside(location))}"
    if "separate_tests" in location[-2:-1]:  # For a union, the last key names the member that was tried.
        table = setting.partition("separate_tests")[0]
        return f'`{table}separate_tests` must be "auto", true or false'
    if "extensions" in location or location[-1:] in [("opens",), ("due",), ("closes",)]:
        return f"`{setting}` is no date and time. {_DATE_ADVICE}"
    if problem["type"] == "tuple_type":
        return f'`{setting}` must be a list, such as ["name"]'
    message = problem["msg"].removeprefix("Value error, ")
    return f"`{setting}`: {message}" if setting else message


def _settings_beside(location: tuple[str, ...]) -> list[str]:
    """List the settings of the table that holds the key at `location`."""
    match location:
        case ("limits", *_):
            return list(vars(Limits()))
        case ("term", _):
            return list(TermSettings.model_fields)
        case ("site", _):
            return list(SiteSettings.model_fields)
        case ("canvas", _):
            return list(CanvasSettings.model_fields)
        case ("lti", _):
            return list(LtiSettings.model_fields)
        case ("assignments", _, _):
            return list(AssignmentSettings.model_fields)
        case ("assignments", _, "questions", _, _):
            return list(QuestionSettings.model_fields)
    return list(Settings.model_fields)
