"""nbgrader's options: which we honour, which cannot matter, and so which must be named in a warning."""

import copy
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CodeType, FunctionType
from typing import Any

from traitlets.config import Config
from traitlets.config.loader import LazyConfigValue

from autograder.errors import UserError

_STEP = ("NbConvertBase", "Preprocessor", "NbGraderPreprocessor")
_ON = {"enabled": True}
_NO_CHANGE: tuple[tuple[str, Any], ...] = (
    *(("kernel_name", ""), ("kernel_name", "python3"), ("extra_arguments", []), ("timeout_func", None)),
    *(("pre_convert_hook", None), ("post_convert_hook", None), ("pattern", "")),
)
_STEADY = (FunctionType, str, int, float)


@dataclass(frozen=True)
class _Part:
    """A class of nbgrader's that bears on scores or hand-outs. An option that is not listed is warned of."""

    parents: tuple[str, ...]  # the other sections that configure it, weakest first
    honoured: str = ""
    harmless: str = ""  # whatever their value
    as_ours: dict[str, Any] = field(default_factory=dict)  # harmless with this value


_FOLDERS = "source release submitted autograded feedback"
PARTS = {
    "CourseDirectory": _Part(
        (),
        "root course_id db_url directory_structure student_id_exclude ignore include max_file_size "
        + " ".join(f"{step}_directory" for step in _FOLDERS.split()),
        "assignment_id db_assignments db_students groupshared solution_directory source_with_tests_directory",
        {"student_id": "*", "notebook_id": "*", "max_dir_size": 100000},
    ),
    "NbGrader": _Part(
        ("Application", "JupyterApp"),
        harmless="answer_yes generate_config log_datefmt log_format log_level logfile logging_config "
        "show_config show_config_json source_with_tests",
    ),
    "GenerateAssignment": _Part(("BaseConverter",), "", "create_assignment force no_database permissions"),
    "Autograde": _Part(
        ("BaseConverter",), "exclude_overwriting", "force permissions", {"create_student": True}
    ),
    "NotebookExporter": _Part(("Exporter",), "", "optimistic_validation", {"nbformat_version": 4}),
    "IncludeHeaderFooter": _Part(_STEP, "enabled header footer"),
    "InstantiateTests": _Part(
        _STEP,
        "enabled autotest_delimiter autotest_filename comment_strs enforce_metadata hashed_delimiter "
        "sanitizers use_salt",
    ),
    "LockCells": _Part(
        _STEP, "enabled lock_all_cells lock_grade_cells lock_readonly_cells lock_solution_cells"
    ),
    "ClearSolutions": _Part(
        _STEP, "enabled begin_solution_delimeter end_solution_delimeter code_stub text_stub enforce_metadata"
    ),
    "ClearHiddenTests": _Part(_STEP, "enabled begin_test_delimeter end_test_delimeter enforce_metadata"),
    "ClearMarkScheme": _Part(
        _STEP,
        "enabled begin_mark_scheme_delimeter end_mark_scheme_delimeter check_attachment_leakage "
        "enforce_metadata",
    ),
    "ClearOutput": _Part(
        (*_STEP[:2], "ClearOutputPreprocessor", _STEP[2]), "remove_metadata_fields", "", _ON
    ),
    "ComputeChecksums": _Part(_STEP, "enabled"),
    "Execute": _Part(
        ("NotebookClient", *_STEP[:2], "ExecutePreprocessor", _STEP[2]),
        "timeout skip_cells_with_tag",
        "allow_error_names execute_retries iopub_timeout ipython_hist_file raise_on_iopub_timeout "
        "record_timing shell_timeout_interval shutdown_kernel startup_timeout store_widget_state",
        _ON | {"allow_errors": True, "interrupt_on_timeout": True, "force_raise_errors": False},
    ),
    "AsyncKernelManager": _Part(("KernelManager",), "", "autorestart ip shutdown_wait_time transport"),
    "OverwriteCells": _Part(_STEP, "add_missing_cells", "missing_cell_notification", _ON),
    "LimitOutput": _Part(_STEP, "", "max_traceback", _ON | {"max_lines": 1000}),
    "IgnorePattern": _Part(_STEP, as_ours={"enabled": False}),
    "ClearMetadataPreprocessor": _Part(_STEP[:2], as_ours={"enabled": False}),
    "AssignLatePenalties": _Part(_STEP, "enabled plugin_class"),
    "LateSubmissionPlugin": _Part(("BasePlugin",), "penalty_method"),
    **dict.fromkeys(
        ("CheckCellMetadata", "DeduplicateIds", "OverwriteKernelspec", "SaveAutoGrades", "SaveCells"),
        _Part(_STEP, as_ours=_ON),
    ),
}
# Old names that nbgrader still reads.
_RENAMED = {
    **dict.fromkeys(("NbGraderConfig", "BasicConfig", "BaseNbGraderApp", "BaseApp"), "NbGrader"),
    **dict.fromkeys(("AssignApp", "Assign"), "GenerateAssignment"),
    "AutogradeApp": "Autograde",
    "BaseNbConvertApp": "BaseConverter",
    "TransferApp": "Exchange",
}
_MOVED = (
    "course_id student_id assignment_id notebook_id directory_structure db_url ignore solution_directory "
    "db_assignments db_students"
)
_APPS = ("NbGraderApp", "GenerateAssignmentApp")


def modernise(config: Config) -> Config:
    """Give old sections and options their present names, as nbgrader does."""
    for old, new in _RENAMED.items():
        if old in dict(config):
            config[new].merge(config.pop(old))
    moved = [*_MOVED.split(), *(f"{step}_directory" for step in _FOLDERS.split())]
    places = [("NbGrader", name, name) for name in moved]
    places += [("NbGrader", "course_directory", "root"), ("Exchange", "course_id", "course_id")]
    for section, old, new in places:
        if old in config.get(section, {}):
            config.CourseDirectory[new] = config[section].pop(old)
    return config


def options_of(config: Config, part: str) -> dict[str, Any]:
    """The honoured options that are set for this class, in its own section or in a parent's."""
    found = Config()
    for section in (*PARTS[part].parents, part):
        found.merge(copy.deepcopy(config.get(section, {})))
    return {name: found[name] for name in PARTS[part].honoured.split() if name in found}


def checked_option(part: str, name: str, value: Any, default: Any) -> Any:
    """It must be of the default's kind: a text taken for a list of patterns would match every file."""
    value = value.get_value(default) if isinstance(value, LazyConfigValue) else value
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    kinds: dict[type, tuple[Any, str]] = {
        str: (str, "a text in quotes"),
        list: (list | tuple | set, 'a list, such as ["name"]'),
        dict: (dict, "a dictionary"),
        int: (int | float | None, "a number"),
    }
    kind, words = kinds.get(type(default), (object, ""))
    if not isinstance(value, kind):
        raise UserError(f"{part}.{name} in nbgrader_config.py must be {words}, and not {value!r}.")
    return value


def unheeded(config: Config) -> Iterator[tuple[str, str]]:
    """The section and name of each option that may change a score or a hand-out, and that we pass over."""
    for section, options in config.items():
        whose = "NbGrader" if section in _APPS else section
        parts = [part for name, part in PARTS.items() if whose in (name, *part.parents)]
        for name, value in options.items() if parts and isinstance(options, Config) else ():
            if not _is_unset(value) and not _is_heeded(parts, name, value):
                yield section, name


def _is_unset(value: Any) -> bool:
    """Merely reading an option or a section of a Config makes an empty one."""
    return (
        not value.to_dict() if isinstance(value, LazyConfigValue) else isinstance(value, Config) and not value
    )


def _is_heeded(parts: list[_Part], name: str, value: Any) -> bool:
    if name in PARTS["NbGrader"].harmless.split() or (name, value) in _NO_CHANGE:
        return True
    if values := [part.as_ours[name] for part in parts if name in part.as_ours]:
        return value == values[0]
    return any(name in f"{part.honoured} {part.harmless}".split() for part in parts)


def steady(value: Any) -> Any:
    """An option's value with a repr that is the same in every process, and that changes with its code."""
    if isinstance(value, LazyConfigValue):
        lazy = steady(value.to_dict())
        return value if lazy == value.to_dict() else lazy
    if isinstance(value, dict):
        return {key: steady(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, type):
        members = sorted(vars(value).items())
        return [(name, steady(one)) for name, one in members if isinstance(one, _STEADY) and name[:2] != "__"]
    if isinstance(code := getattr(value, "__code__", value), CodeType):
        used = map(getattr(value, "__globals__", {}).get, code.co_names)
        constants = [*code.co_consts, *(one for one in used if isinstance(one, str | int | float))]
        return [code.co_code, code.co_names, *map(steady, constants)]
    return type(value).__name__ if callable(value) else value
