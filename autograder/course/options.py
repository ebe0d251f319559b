"""nbgrader's options: which we honour, which cannot matter, and so which must be named in a warning.

nbgrader is configured through traitlets. An option is set in a *section*, which is named after a class or one
of its base classes, so `c.ExecutePreprocessor.timeout` also configures `Execute`. We do not import those
classes, so `CONFIGURABLES` repeats what we need to know of them, and a test compares it with nbgrader.

>>> config = Config({"ExecutePreprocessor": {"timeout": 60, "record_timing": False, "kernel_name": "ir"}})
>>> options_of(config, "Execute")
{'timeout': 60}
>>> list(unsupported_options(config))
[('ExecutePreprocessor', 'kernel_name')]
"""

import copy
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CodeType, FunctionType
from typing import Any

from traitlets.config import Config
from traitlets.config.loader import LazyConfigValue

from autograder.errors import UserError


@dataclass(frozen=True)
class _Configurable:
    """A class of nbgrader's that bears on scores or hand-outs. An option that is not listed is warned of."""

    parents: tuple[str, ...]  # the other sections that configure it, weakest first
    honoured: str = ""  # the options that we act on, separated by spaces
    harmless: str = ""  # those that change no score or hand-out, whatever their value
    fixed: dict[str, Any] = field(default_factory=dict)  # those for which we always act as with this value


_NBCONVERT_STEP = ("NbConvertBase", "Preprocessor")
_NBGRADER_STEP = (*_NBCONVERT_STEP, "NbGraderPreprocessor")
_ALWAYS_ON = {"enabled": True}
_ALWAYS_OFF = {"enabled": False}
_DIRECTORY_OPTIONS = (
    "source_directory release_directory submitted_directory autograded_directory feedback_directory"
)

CONFIGURABLES = {
    "CourseDirectory": _Configurable(
        parents=(),
        honoured="root course_id db_url directory_structure student_id_exclude ignore include max_file_size "
        + _DIRECTORY_OPTIONS,
        harmless="assignment_id db_assignments db_students groupshared solution_directory "
        "source_with_tests_directory",
        fixed={"student_id": "*", "notebook_id": "*", "max_dir_size": 100000},
    ),
    "NbGrader": _Configurable(
        ("Application", "JupyterApp"),
        harmless="answer_yes generate_config log_datefmt log_format log_level logfile logging_config "
        "show_config show_config_json source_with_tests",
    ),
    "GenerateAssignment": _Configurable(
        ("BaseConverter",), harmless="create_assignment force no_database permissions"
    ),
    "Autograde": _Configurable(
        ("BaseConverter",),
        honoured="exclude_overwriting",
        harmless="force permissions",
        fixed={"create_student": True},
    ),
    "NotebookExporter": _Configurable(
        ("Exporter",), harmless="optimistic_validation", fixed={"nbformat_version": 4}
    ),
    # The steps of releasing.
    "IncludeHeaderFooter": _Configurable(_NBGRADER_STEP, honoured="enabled header footer"),
    "InstantiateTests": _Configurable(
        _NBGRADER_STEP,
        honoured="enabled autotest_delimiter autotest_filename comment_strs enforce_metadata "
        "hashed_delimiter sanitizers use_salt",
    ),
    "LockCells": _Configurable(
        _NBGRADER_STEP,
        honoured="enabled lock_all_cells lock_grade_cells lock_readonly_cells lock_solution_cells",
    ),
    "ClearSolutions": _Configurable(
        _NBGRADER_STEP,
        honoured="enabled begin_solution_delimeter end_solution_delimeter code_stub text_stub "
        "enforce_metadata",
    ),
    "ClearHiddenTests": _Configurable(
        _NBGRADER_STEP, honoured="enabled begin_test_delimeter end_test_delimeter enforce_metadata"
    ),
    "ClearMarkScheme": _Configurable(
        _NBGRADER_STEP,
        honoured="enabled begin_mark_scheme_delimeter end_mark_scheme_delimeter check_attachment_leakage "
        "enforce_metadata",
    ),
    "ClearOutput": _Configurable(
        (*_NBCONVERT_STEP, "ClearOutputPreprocessor", "NbGraderPreprocessor"),
        honoured="remove_metadata_fields",
        fixed=_ALWAYS_ON,
    ),
    "ComputeChecksums": _Configurable(_NBGRADER_STEP, honoured="enabled"),
    # The steps of grading.
    "Execute": _Configurable(
        ("NotebookClient", *_NBCONVERT_STEP, "ExecutePreprocessor", "NbGraderPreprocessor"),
        honoured="timeout skip_cells_with_tag",
        harmless="allow_error_names execute_retries iopub_timeout ipython_hist_file raise_on_iopub_timeout "
        "record_timing shell_timeout_interval shutdown_kernel startup_timeout store_widget_state",
        fixed=_ALWAYS_ON | {"allow_errors": True, "interrupt_on_timeout": True, "force_raise_errors": False},
    ),
    "AsyncKernelManager": _Configurable(
        ("KernelManager",), harmless="autorestart ip shutdown_wait_time transport"
    ),
    "OverwriteCells": _Configurable(
        _NBGRADER_STEP, honoured="add_missing_cells", harmless="missing_cell_notification", fixed=_ALWAYS_ON
    ),
    "LimitOutput": _Configurable(
        _NBGRADER_STEP, harmless="max_traceback", fixed=_ALWAYS_ON | {"max_lines": 1000}
    ),
    "IgnorePattern": _Configurable(_NBGRADER_STEP, fixed=_ALWAYS_OFF),
    "ClearMetadataPreprocessor": _Configurable(_NBCONVERT_STEP, fixed=_ALWAYS_OFF),
    "AssignLatePenalties": _Configurable(_NBGRADER_STEP, honoured="enabled plugin_class"),
    "LateSubmissionPlugin": _Configurable(("BasePlugin",), honoured="penalty_method"),
    "CheckCellMetadata": _Configurable(_NBGRADER_STEP, fixed=_ALWAYS_ON),
    "DeduplicateIds": _Configurable(_NBGRADER_STEP, fixed=_ALWAYS_ON),
    "OverwriteKernelspec": _Configurable(_NBGRADER_STEP, fixed=_ALWAYS_ON),
    "SaveAutoGrades": _Configurable(_NBGRADER_STEP, fixed=_ALWAYS_ON),
    "SaveCells": _Configurable(_NBGRADER_STEP, fixed=_ALWAYS_ON),
}

# Options that change nothing with these values, in any section.
_NEUTRAL_SETTINGS: tuple[tuple[str, Any], ...] = (
    ("kernel_name", ""),
    ("kernel_name", "python3"),
    ("extra_arguments", []),
    ("timeout_func", None),
    ("pre_convert_hook", None),
    ("post_convert_hook", None),
    ("pattern", ""),
)
_SUBCLASSES_OF_NBGRADER = ("NbGraderApp", "GenerateAssignmentApp")

# Old names that nbgrader still reads.
_RENAMED_SECTIONS = {
    "NbGraderConfig": "NbGrader",
    "BasicConfig": "NbGrader",
    "BaseNbGraderApp": "NbGrader",
    "BaseApp": "NbGrader",
    "AssignApp": "GenerateAssignment",
    "Assign": "GenerateAssignment",
    "AutogradeApp": "Autograde",
    "BaseNbConvertApp": "BaseConverter",
    "TransferApp": "Exchange",
}
_MOVED_TO_COURSE_DIRECTORY = (
    "course_id student_id assignment_id notebook_id directory_structure db_url ignore solution_directory "
    f"db_assignments db_students {_DIRECTORY_OPTIONS}"
)


def modernise(config: Config) -> Config:
    """Give old sections and options their present names, as nbgrader does. `config` is changed in place."""
    for old, new in _RENAMED_SECTIONS.items():
        if old in dict(config):  # A `Config` itself claims to hold every section.
            config[new].merge(config.pop(old))

    def move_to_course_directory(section: str, old_name: str, new_name: str) -> None:
        if old_name in config.get(section, {}):
            config.CourseDirectory[new_name] = config[section].pop(old_name)

    for name in _MOVED_TO_COURSE_DIRECTORY.split():
        move_to_course_directory("NbGrader", name, name)
    move_to_course_directory("NbGrader", "course_directory", "root")
    move_to_course_directory("Exchange", "course_id", "course_id")
    return config


def options_of(config: Config, class_name: str) -> dict[str, Any]:
    """Copy the honoured options that are set for a class of nbgrader's, in its own section or a parent's."""
    configurable = CONFIGURABLES[class_name]
    merged = Config()
    for section in (*configurable.parents, class_name):
        merged.merge(copy.deepcopy(config.get(section, {})))
    return {name: merged[name] for name in configurable.honoured.split() if name in merged}


# What an option may be, and how to say so, by the type of its default.
_EXPECTED_TYPES: dict[type, tuple[Any, str]] = {
    str: (str, "a text in quotes"),
    list: (list | tuple | set, 'a list, such as ["name"]'),
    dict: (dict, "a dictionary"),
    int: (int | float | None, "a number"),
}


def checked_option(section: str, name: str, value: Any, default: Any) -> Any:
    """Return an option's final value, or raise `UserError` if it is not of the default's kind.

    A text that was taken for a list of patterns would match every file.
    """
    if isinstance(value, LazyConfigValue):  # It was set as in `c.CourseDirectory.ignore.append(...)`.
        value = value.get_value(default)
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    expected_type, description = _EXPECTED_TYPES.get(type(default), (object, ""))
    if not isinstance(value, expected_type):
        raise UserError(f"{section}.{name} in nbgrader_config.py must be {description}, and not {value!r}.")
    return value


def unsupported_options(config: Config) -> Iterator[tuple[str, str]]:
    """Yield the section and name of each option that may change a score or a hand-out, and that we ignore."""
    for section, options in config.items():
        configured = _classes_configured_by(section)
        if not configured or not isinstance(options, Config):
            continue
        for name, value in options.items():
            if not _is_unset(value) and not _is_supported(configured, name, value):
                yield section, name


def _classes_configured_by(section: str) -> list[_Configurable]:
    if section in _SUBCLASSES_OF_NBGRADER:
        section = "NbGrader"
    return [entry for name, entry in CONFIGURABLES.items() if section == name or section in entry.parents]


def _is_unset(value: Any) -> bool:
    """Whether this is the empty value that a `Config` makes when an option or a section is merely read."""
    if isinstance(value, LazyConfigValue):
        return not value.to_dict()
    return isinstance(value, Config) and not value


def _is_supported(configured: list[_Configurable], name: str, value: Any) -> bool:
    """Whether we act as nbgrader would with this option, which applies to the `configured` classes."""
    if name in CONFIGURABLES["NbGrader"].harmless.split() or (name, value) in _NEUTRAL_SETTINGS:
        return True
    for entry in configured:
        if name in entry.fixed:
            return value == entry.fixed[name]
    return any(name in entry.honoured.split() or name in entry.harmless.split() for entry in configured)


def with_stable_repr(value: Any) -> Any:
    """Turn an option's value into one that is fit for a digest.

    Its repr is the same in every process: it shows no address and no set's order. For a function or a class,
    such as a late policy, it changes when the code does.
    """
    if isinstance(value, LazyConfigValue):
        edits = value.to_dict()
        stable_edits = with_stable_repr(edits)
        return value if stable_edits == edits else stable_edits
    if isinstance(value, dict):
        return {key: with_stable_repr(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, type):
        return _stable_class(value)
    code = getattr(value, "__code__", value)
    if isinstance(code, CodeType):
        return _stable_code(code, getattr(value, "__globals__", {}))
    return type(value).__name__ if callable(value) else value


def _stable_class(cls: type) -> list[tuple[str, Any]]:
    """Describe a class by its own methods, strings and numbers."""
    members = []
    for name, member in sorted(vars(cls).items()):
        if isinstance(member, FunctionType | str | int | float) and not name.startswith("__"):
            members.append((name, with_stable_repr(member)))
    return members


def _stable_code(code: CodeType, global_values: dict[str, Any]) -> list[Any]:
    """Describe a function by its bytecode, its names, its constants, and the simple globals that it reads."""
    constants = list(code.co_consts)
    for name in code.co_names:
        value = global_values.get(name)
        if isinstance(value, str | int | float):
            constants.append(value)
    return [code.co_code, code.co_names, *map(with_stable_repr, constants)]
