"""Reading a text source into its cells, each with its line. A mistake raises `UserError` with that line.

jupytext does the parsing. It forgives everything, so a cell's first line with a slip in it would become a
comment of the cell above, and a solution could go to students. Hence each cell is looked over here.

>>> content = read_text(Path("hw.py"), '# %% [markdown]\\n# Add up.\\n\\n# %% answer="total"\\ntotal = 3\\n')
>>> [(cell.line, cell.cell_type, cell.options) for cell in content.cells]
[(1, 'markdown', {}), (4, 'code', {'answer': 'total'})]
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from jupytext.formats import get_format_implementation
from jupytext.header import header_to_metadata_and_cell
from jupytext.myst import MystMetadataParsingError, myst_to_notebook

from autograder.course.texts.cell_options import OptionError, id_in, metadata_for
from autograder.course.texts.magics import with_live_magics
from autograder.course.texts.notebooks import FORMAT, OUR_METADATA, Content, TextCell, split_ending
from autograder.errors import UserError
from autograder.formats import require_format
from autograder.text import decode_text

_LAYOUT = ("title", "cell_marker", "cell_depth", "region_name", "endofcell", "lines_to_next_cell")
_PYTHON = ("python", "python3")
_EXAMPLES = {
    "percent": '`# %% test="test_spread" points=2` or `# %% [markdown] answer="why" points=3`',
    "light": '`# + test="test_spread" points=2` or `# + [markdown] answer="why" points=3`',
    "markdown": '```python test="test_spread" points=2, or <!-- #region answer="why" points=3 -->',
    "myst": '```{code-cell} with `:test: test_spread` below, or +++ {"answer": "why", "points": 3}',
}
_OPTION = r"""\b(answer|test|task|editable)(\s*=|":)"""
# By suffix: lines that are meant to start or end a cell, however they are typed.
_CELL_BORDERS = {
    ".py": (
        re.compile(r"\s*#\s*%%(\s|\[|$)"),
        re.compile(rf"(?i)[\s#]*[%+]+\s*(\[\w+\]\s*)?{_OPTION}"),
        re.compile(rf"(?i)#\s*(\[\w+\]\s*)?{_OPTION}.*\bpoints="),
    ),
    ".md": (
        re.compile(rf"(?i)\s*(``|~~~|<!--|\+\+\+).*{_OPTION}"),
        re.compile(r"\s*<!--\s*#(end)?(region|raw)"),
    ),
}
_CELL_END = re.compile(r"(`{3,}|<!--\s*#end\w+\s*-->)\s*")  # in a .md text
_GARBLED_TITLE = re.compile(r'^(answer|Answer|ANSWER|test|task)\b|[\[\]"=]')  # It was meant as options.
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
_WELL_FORMED_START = re.compile(r"\s*#\s*%%\s|```|<!--\s*#")


def format_of(suffix: str, text: str) -> str:
    """Name the format of jupytext's that a text is in."""
    if suffix == ".py":
        is_light = re.search(r"(?m)^# \+", text) and not re.search(r"(?m)^\s*#\s*%%(\s|$)", text)
        return "light" if is_light else "percent"
    return "myst" if re.search(r"(?m)^`{3,}\{code-cell\}|^\+\+\+ \{", text) else "markdown"


def read_text(path: Path, text: str) -> Content:
    """Parse the `text` of the file at `path`."""
    content = _Reader(path, text).read()
    ours = content.metadata.get(OUR_METADATA)
    require_format(path, ours.get("format") if isinstance(ours, dict) else None, FORMAT)
    return content


def read_text_file(path: Path) -> Content:
    """Parse the text that is now at `path`."""
    return read_text(path, decode_text(path.read_bytes()))


class _Reader:
    """One reading of one text."""

    def __init__(self, path: Path, text: str) -> None:
        self._path = path
        self._format = format_of(path.suffix, text)
        self._lines = text.removesuffix("\n").split("\n")
        self._line_by_id: dict[str, int] = {}

    def read(self) -> Content:
        try:
            metadata, cells = self._read_myst() if self._format == "myst" else self._read_by_lines()
        except yaml.YAMLError as error:
            problem = getattr(error, "problem", None) or error
            raise self._mistake(1, f"The header is no valid YAML: {problem}.") from None
        # YAML knows dates, which a notebook cannot hold.
        return Content(cells, json.loads(json.dumps(metadata, default=str)))

    def _mistake(self, line: int, problem: str) -> UserError:
        return UserError(f"{self._path}, line {line}: {problem}")

    @property
    def _advice(self) -> str:
        return f"A cell starts like this: {_EXAMPLES[self._format]}."

    # Parsing

    def _read_myst(self) -> tuple[dict[str, Any], list[TextCell]]:
        try:
            notebook = myst_to_notebook("\n".join(self._lines), add_source_map=True)
        except MystMetadataParsingError as error:
            line = re.search(r"at line (\d+)", str(error))
            raise self._mistake(int(line[1]) if line else 1, str(error)) from None
        starts = [max(start, 1) for start in notebook.metadata.pop("source_map")]
        notebook.metadata.pop("jupyter", None)
        cells = []
        for cell, start, end in zip(notebook.cells, starts, [*starts[1:], len(self._lines) + 1], strict=True):
            cells.append(self._checked_cell(cell, range(start, end)))
        return notebook.metadata, cells

    def _read_by_lines(self) -> tuple[dict[str, Any], list[TextCell]]:
        """Step through the text as `jupytext.reads` does, which would not tell where each cell is."""
        suffix = self._path.suffix
        implementation = get_format_implementation(suffix, self._format)
        try:
            metadata, _, header_cell, position = header_to_metadata_and_cell(
                self._lines, implementation.header_prefix, implementation.header_suffix, suffix
            )
        except (ValueError, TypeError, AttributeError) as error:
            raise self._mistake(1, f"The header cannot be read: {error}.") from None
        cells = [TextCell("raw", header_cell.source, {}, line=1, source_line=1)] if header_cell else []

        lines = [_with_plain_spaces(line) for line in self._lines]
        while position < len(lines):
            if not lines[position].strip():
                position += 1
                continue
            reader = implementation.cell_reader_class(
                {"extension": suffix, "comment_magics": False}, "python"
            )
            try:
                cell, length = reader.read(lines[position:])
            except (ValueError, TypeError, AttributeError):  # An option that jupytext knows has a wrong type.
                raise self._mistake(position + 1, f"These options cannot be read. {self._advice}") from None
            numbers = range(position + 1, position + 1 + length)
            self._require_whole(cell, numbers)
            cells.append(self._checked_cell(cell, numbers))
            position += length
        return metadata or {}, cells

    # Looking a cell over. `numbers` are those of its lines.

    def _require_whole(self, cell: Any, numbers: range) -> None:
        """See that a cell ends where its writer thinks that it does."""
        lines = [line for _, line in self._numbered_lines(numbers) if line.strip()]
        needs_an_end = cell.cell_type == "code" or re.match(r"<!--\s*#(region|markdown|md|raw)", lines[0])
        if self._format == "markdown" and needs_an_end and not _CELL_END.fullmatch(lines[-1]):
            end = "```" if cell.cell_type == "code" else "<!-- #endregion -->"
            raise self._mistake(numbers[0], f"This cell never ends. Close it with {end}.")
        if self._format == "percent" and cell.cell_type == "markdown" and "cell_marker" not in cell.metadata:
            for number, line in self._numbered_lines(numbers):
                if line.strip() and not line.startswith("#"):
                    problem = "In a Markdown cell each line starts with `# `. For code, put `# %%` above it."
                    raise self._mistake(number, problem)

    def _checked_cell(self, cell: Any, numbers: range) -> TextCell:
        options = json.loads(json.dumps(cell.metadata, default=str))
        options.pop("lines_to_end_of_cell_marker", None)
        layout = {name: options.pop(name) for name in _LAYOUT if name in options}
        cell_type, source = self._type_and_source(cell, options, numbers)

        if "incorrectly_encoded_metadata" in options or _GARBLED_TITLE.search(str(layout.get("title", ""))):
            problem = f"These options cannot be read. Put an id in straight quotes. {self._advice}"
            raise self._mistake(numbers[0], problem)
        # jupytext takes an option's last value, even from behind a `#`.
        bare_line = _QUOTED.sub("", self._lines[numbers[0] - 1])
        for name in options:
            if len(re.findall(rf"\b{re.escape(name)}\s*=", bare_line)) > 1:
                raise self._mistake(numbers[0], f"`{name}` stands twice on this line. Keep one.")
        self._require_no_inner_border(source, numbers)
        try:
            metadata_for(options, cell_type)
        except OptionError as error:
            raise self._mistake(numbers[0], str(error)) from None
        if cell_id := id_in(options):
            first = self._line_by_id.setdefault(cell_id, numbers[0])
            if first != numbers[0]:
                raise self._mistake(numbers[0], f"The cell on line {first} has the id {cell_id!r} too.")
        source_line = self._line_of_source(source, numbers)
        return TextCell(cell_type, split_ending(source)[0], options, numbers[0], source_line, layout)

    def _type_and_source(self, cell: Any, options: dict[str, Any], numbers: range) -> tuple[str, str]:
        """Work out what a cell is in the notebook, and take the options that say so out of `options`."""
        language = options.pop("language", "python")
        arguments = options.pop("magic_args", "")
        if cell.cell_type != "code":
            return cell.cell_type, cell.source
        if self._format == "markdown" and str(language).lower() in _PYTHON:
            return "code", cell.source
        if language == "python":
            return "code", with_live_magics(cell.source) if self._path.suffix == ".py" else cell.source
        if self._format == "markdown" and not options:  # An example in ```bash is for reading.
            return "markdown", "\n".join(line for _, line in self._numbered_lines(numbers))
        first_line = f"%%{language} {arguments}".rstrip()
        return "code", f"{first_line}\n{cell.source}"

    def _require_no_inner_border(self, source: str, numbers: range) -> None:
        """See that no line of a cell was meant to start another."""
        lines = [(number, line) for number, line in self._numbered_lines(numbers) if line.strip()]
        # A first or last line that the source lacks is the cell's own border.
        own_lines = source.split("\n")
        if lines and _with_plain_spaces(lines[0][1]) not in own_lines:
            del lines[0]
        if lines and _CELL_END.fullmatch(lines[-1][1]) and lines[-1][1] not in own_lines:
            del lines[-1]
        for number, line in lines:
            if any(border.match(line) for border in _CELL_BORDERS[self._path.suffix]):
                problem = (
                    "This line starts no cell. Is it mistyped, or is a string or a cell above not closed?"
                )
                raise self._mistake(number, f"{problem} {self._advice}")

    def _line_of_source(self, source: str, numbers: range) -> int:
        """Find where a cell's source starts, below whatever opens the cell."""
        for offset, text in enumerate(source.split("\n")):
            for number, line in self._numbered_lines(numbers):
                if text.strip() and line.rstrip().endswith(text.strip()):
                    return number - offset
        return numbers[0]

    def _numbered_lines(self, numbers: range) -> Iterator[tuple[int, str]]:
        return zip(numbers, self._lines[numbers.start - 1 : numbers.stop - 1], strict=False)


def _with_plain_spaces(line: str) -> str:
    """Turn tabs and non-breaking spaces between a cell's options into spaces. Other lines stay the same."""
    if _WELL_FORMED_START.match(line) and "=" in line:
        return re.sub(r"[^\S ]", " ", line)
    return line
