"""Keeping each text source and its notebook in agreement.

If their contents differ, the one that has not changed since their last `agreement` is written anew. If both
have, a person must choose.
"""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from autograder.course.folder import CourseFolder
from autograder.course.notebook_files import Document, nbgrader_metadata, notebook_bytes, read_notebook
from autograder.course.texts.agreement import Agreement, amendment_path, stamp_of, stamped
from autograder.course.texts.finding import possible_texts, text_sources
from autograder.course.texts.ignoring import require_ignored
from autograder.course.texts.notebooks import content_digest, content_of, notebook_for
from autograder.errors import UserError
from autograder.files import digest, write_atomically
from autograder.text import decode_text


def sync_texts(
    course: CourseFolder, assignment: str, tell: Callable[[str], None] = lambda message: None
) -> list[Path]:
    """Bring each of an assignment's text sources and its notebook into agreement, and list the texts.

    `tell` gets a message for each text that had to follow its notebook.
    """
    folder = course.path("source", assignment)
    texts = text_sources(folder)
    _require_one_text_each(folder, texts)
    for text in texts:
        require_ignored(course, text)
        is_new = not text.with_suffix(".ipynb").exists() and not Agreement(course, assignment, text).notebook
        if is_new:
            _look_at_other_notebooks(assignment, text, tell)
        way_back = f" and run `pokergrade convert {assignment} --to {text.suffix[1:]}`"
        sync_text(course, assignment, text, tell, way_back)
    return texts


def sync_text(
    course: CourseFolder, group: str, text: Path, tell: Callable[[str], None], way_back: str = ""
) -> None:
    """Bring one text and its notebook into agreement.

    `group` names the folder for its record and its backups. `way_back` ends the advice to delete the text,
    should both have changed.
    """
    if not Agreement(course, group, text).covers(*_read_both(text)):
        with _locked(course):
            _sync(course, group, text, tell, way_back)


def rename_notebook(course: CourseFolder, assignment: str, old: str, new: str) -> None:
    """Rename a source notebook together with any text. The names have no suffix."""
    folder = course.path("source", assignment)
    texts = [text for text in text_sources(folder) if text.stem == old]
    for text in texts:
        if text.with_stem(new).exists():
            raise UserError(f"{text.with_stem(new)} exists already. Choose another name.")
        require_ignored(course, text.with_stem(new))
    (folder / f"{old}.ipynb").rename(folder / f"{new}.ipynb")
    for text in texts:
        text.rename(text.with_stem(new))
        amendment_path(text).unlink(missing_ok=True)
    sync_texts(course, assignment)


def _require_one_text_each(folder: Path, texts: list[Path]) -> None:
    """Raise `UserError` if a notebook has two texts, or one that is no longer known for a source."""
    notebooks = [text.with_suffix(".ipynb") for text in texts]
    for path in possible_texts(folder):
        notebook = path.with_suffix(".ipynb")
        if notebooks.count(notebook) > 1:
            raise UserError(f"{folder} has both {path.stem}.py and {path.stem}.md as sources. Keep one.")
        # It would be handed out, beside a notebook that is out of date.
        if notebook not in notebooks and notebook.exists() and stamp_of(read_notebook(notebook)):
            raise UserError(
                f'{path} has no cell with `answer="id"`, `test="id"` or `task="id"`, though {notebook.name} '
                "was written from a text. Mend its cells or, if it is for students, give it another name."
            )


def _read_both(text: Path) -> tuple[bytes, bytes | None]:
    """Read a text, and its notebook if there is one."""
    notebook = text.with_suffix(".ipynb")
    return text.read_bytes(), notebook.read_bytes() if notebook.exists() else None


@contextlib.contextmanager
def _locked(course: CourseFolder) -> Iterator[None]:
    """Let one command at a time write the files. In a read-only course there is nothing to guard."""
    from filelock import FileLock

    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            stack.enter_context(FileLock(course.make_cache() / "texts.lock"))
        yield


def _sync(course: CourseFolder, group: str, text: Path, tell: Callable[[str], None], way_back: str) -> None:
    """Write whichever file is behind. Each is read only once, so that the next command sees a later save."""
    from autograder.course.texts.reading import read_text
    from autograder.course.texts.writing import text_for

    notebook_path = text.with_suffix(".ipynb")
    text_data, notebook_data = _read_both(text)
    agreement = Agreement(course, group, text)
    notebook = None if notebook_data is None else read_notebook(notebook_path, notebook_data)
    content = read_text(text, decode_text(text_data))
    from_text = notebook_for(content, earlier=notebook or agreement.notebook)

    behind = _file_behind(text, from_text, notebook, agreement, way_back) if notebook else notebook_path
    if notebook is None or behind == notebook_path:
        notebook = stamped(from_text)
        notebook_data = notebook_bytes(notebook)
        write_atomically(notebook_path.resolve(), notebook_data)
    elif behind == text:
        new_text = text_for(notebook, text, decode_text(text_data))
        # The notebook may have been put back by mistake, and then the text was the only copy of some work.
        backup = course.root / "backups" / "texts" / group / f"{text.name}.{digest(text_data)[:8]}"
        write_atomically(backup, text_data, private=True)
        text_data = new_text.encode("utf-8", "replace")
        write_atomically(text.resolve(), text_data)
        tell(_news_of_following(text, backup, added=len(notebook["cells"]) - len(content.cells)))
    agreement.renew(notebook, text_data, notebook_data)


def _look_at_other_notebooks(assignment: str, text: Path, tell: Callable[[str], None]) -> None:
    """Before a text gets its first notebook, see that this does not double the assignment's questions."""
    from autograder.course.texts.reading import read_text_file

    new = notebook_for(read_text_file(text))
    others = sorted(text.parent.glob("[!.]*.ipynb"))
    with_text = {source.stem for source in text_sources(text.parent)}
    for path in others:
        other = read_notebook(path)
        if path.stem not in with_text and stamp_of(other) and _answer_ids(other) & _answer_ids(new):
            raise UserError(
                f"{path} has lost its text, and {text.name} has the same questions. If you renamed "
                "the text, give it its old name, and run "
                f"`pokergrade rename {assignment}/{path.name} {text.stem}.ipynb`. "
                "If the notebook is no longer wanted, delete it."
            )
    if others:
        tell(f"{text.name} is a source too, so {assignment} now has the notebook {text.stem}.ipynb as well.")


def _answer_ids(notebook: Document) -> set[str]:
    return {cell.options["answer"] for cell in content_of(notebook).cells if "answer" in cell.options}


def _is_handout(notebook: Document) -> bool:
    """Whether cells have the checksums that a release gives them."""
    return any("checksum" in nbgrader_metadata(cell) for cell in notebook["cells"])


def _news_of_following(text: Path, backup: Path, added: int) -> str:
    """A cell that was added in Jupyter may be the staff's own scratch work."""
    news = f"{text.stem}.ipynb was edited, so {text.name} has been rewritten from it."
    if added > 0:
        news += f" It has {added} more {'cell' if added == 1 else 'cells'}, which students will get too."
    return f"{news} The earlier text is {backup}."


def _file_behind(
    text: Path, from_text: Document, notebook: Document, agreement: Agreement, way_back: str
) -> Path | None:
    """Say which file must follow the other, if either. Raises `UserError` if both have changed."""
    in_text = content_digest(from_text)
    in_notebook = content_digest(notebook)
    if in_text == in_notebook:
        return None
    agreed = agreement.agreed_digest(notebook, in_text)
    if in_notebook == agreed:
        return text.with_suffix(".ipynb")
    if agreement.notebook and _is_handout(notebook) and not _is_handout(agreement.notebook):
        raise UserError(
            f"{text.with_suffix('.ipynb')} has been replaced by a hand-out, which has no solutions. "
            f"Delete it, and it is written again from {text.name}."
        )
    if in_text == agreed:
        return text
    raise UserError(
        f"{text} and {text.with_suffix('.ipynb')} have both changed, so neither was touched. To keep the "
        f"text, delete the notebook. To keep the notebook, delete the text{way_back}."
    )
