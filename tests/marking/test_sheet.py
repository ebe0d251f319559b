import csv

import openpyxl
import pytest

from autograder import UserError
from tests.marking.course import marks
from tests.marking.rubrics import change_item
from tests.support import feedback_page, pokergrade, records


def filled(quiz, path, entries, **dialect):
    """The sheet's rows for `why`, sorted by student, with these entries."""
    path.unlink(missing_ok=True)
    quiz.write_sheet(path)
    rows = [row for row in records(path.read_text("utf-8-sig")) if row["Question"] == "why"]
    with path.open("w", newline="", encoding=dialect.pop("encoding", "utf-8")) as file:
        (writer := csv.DictWriter(file, list(reversed(rows[0])), **dialect)).writeheader()
        for row in sorted(rows, key=lambda row: row["Students"]):
            writer.writerow(row | entries.get(min(row["Students"].split(", ")), {}))
    return path


def test_a_workbook_goes_out_and_comes_back(course, quiz, tmp_path):
    pokergrade("mark", "quiz", "--sheet", path := tmp_path / "marks.xlsx", "--course", course, expect=0)
    book = openpyxl.load_workbook(path)
    rows = {row[1].value: row for row in book.active.iter_rows() if row[0].value == "why"}
    assert len(rows) == 4 and (rows["eve"][2].data_type, rows["eve"][2].value[:4]) == ("s", "=1+1")
    assert "x // 2" in rows["cy"][7].value and "B (+1.5) Rate" in next(iter(rows.values()))[8].value
    rows["cy"][4].value, rows["dee"][5].value, rows["dee"][6].value = 2.5, "a, C", "Bien sûr."
    book.save(path)
    done = pokergrade("mark", "quiz", "--import", path, "--by", "bo", "--course", course, expect=0)
    assert "2 answers" in done.stdout and marks(course) == {"cy": 2.5, "dee": 1.5, "fay": 0}
    assert quiz.import_sheet(path) == 0 and {entry.by for entry in quiz.log()} == {"bo"}
    quiz.feedback()
    assert all(text in feedback_page(course, "quiz", "dee") for text in ("Bien sûr.", "Gives an example"))
    with pytest.raises(UserError, match="exists already, and may hold marks"):
        quiz.write_sheet(path)


@pytest.mark.parametrize(
    "dialect", [{"delimiter": ";", "encoding": "cp1252"}, {"delimiter": "\t", "encoding": "utf-16"}]
)
def test_a_sheet_is_read_as_people_save_it(course, quiz, tmp_path, dialect):
    entries = {"ada": {"Mark": " 2,5", "Comment": "Très bien;\nmerci"}, "cy": {"Mark": "0"}}
    assert quiz.import_sheet(filled(quiz, tmp_path / "marks.csv", entries, **dialect)) == 3
    assert marks(course) == {"ada": 2.5, "ben": 2.5, "cy": 0, "fay": 0}
    assert quiz.log("ben")[0].why == "Très bien;\nmerci"


def test_one_bad_row_saves_nothing_and_each_is_named(course, quiz, tmp_path):
    entries = {"ada": {"Mark": "1"}, "cy": {"Mark": "3.5"}, "dee": {"Mark": "2"}, "eve": {"Mark": "02-May"}}
    path = filled(quiz, tmp_path / "marks.csv", entries)
    quiz.mark("dee", "why", 1, by="bo")
    with pytest.raises(
        UserError, match=r"(?s)Row 3: .*0 to 3.*Row 4: bo has meanwhile.*Row 5: '02-May' is not"
    ):
        quiz.import_sheet(path)
    assert marks(course) == {"dee": 1, "fay": 0} and len(quiz.log()) == 1

    entries = {"ada": {"Comment": "Hm."}, "cy": {"Mark": "1", "Key": ""}, "eve": {"Items": "AZ"}}
    with pytest.raises(
        UserError, match=r"(?s)Row 2: .*but no mark.*Row 3: Its Key.*Row 4: .*A, B, C, not 'AZ'"
    ):
        quiz.import_sheet(filled(quiz, path, entries))


def test_letters_are_refused_once_they_stand_for_other_items(quiz, tmp_path):
    path = filled(quiz, tmp_path / "marks.csv", {"cy": {"Items": "B"}})
    with quiz.marking().session() as session:
        change_item(session, "why", session.questions["why"].rubric()[0], "", None, "ana")
    with pytest.raises(UserError, match="The rubric has changed"):
        quiz.import_sheet(path)


def test_a_csv_hides_names_and_runs_no_formula(quiz, tmp_path):
    quiz.write_sheet(path := tmp_path / "marks.csv", hide_names=True)
    rows = records(path.read_text("utf-8-sig"))
    assert all(row["Students"].startswith(row["Key"][:11]) for row in rows)
    assert [row["Answer"][:5] for row in rows if "=1+1" in row["Answer"]] == ["'=1+1"]


def test_a_row_marks_everyone_whom_it_lists_or_says_why_not(course, quiz, tmp_path):
    path = filled(quiz, tmp_path / "marks.csv", {"ada": {"Mark": "2"}})
    [row] = [row for row in records(path.read_text()) if row["Mark"]]
    first, second = row["Students"].split(", ")
    (course / f"submitted/{second}/quiz/timestamp.txt").write_text("2027-02-02 08:15:00")
    with pytest.raises(UserError, match=f"lists {second}. This work.* has changed since grading"):
        quiz.import_sheet(path)
    assert marks(course) == {"fay": 0}

    quiz.write_sheet(later := tmp_path / "later.csv")
    assert first in [row["Students"] for row in records(later.read_text("utf-8-sig"))]
    quiz.grade(jobs=1)
    assert quiz.import_sheet(path) == 2 and marks(course) == {"ada": 2, "ben": 2, "fay": 0}


def test_a_student_who_is_taken_off_a_row_stays_unmarked(course, quiz, tmp_path):
    quiz.import_sheet(filled(quiz, tmp_path / "marks.csv", {"ada": {"Mark": "2", "Students": "ben"}}))
    assert marks(course) == {"ben": 2, "fay": 0}


def test_every_tab_is_read_and_a_percentage_is_no_mark(course, quiz, tmp_path):
    quiz.write_sheet(path := tmp_path / "marks.xlsx")
    book = openpyxl.load_workbook(path)
    first, second = (
        {row[1].value: row[4] for row in tab.iter_rows() if row[0].value == "why"}
        for tab in (book.active, book.copy_worksheet(book.active))
    )
    first["cy"].value, second["dee"].value, second["dee"].number_format = 2, 1, "0%"
    book.save(path)
    with pytest.raises(UserError, match="Tab 2, row .*'100%' is not a number"):
        quiz.import_sheet(path)
    second["dee"].number_format = "General"
    book.save(path)
    assert quiz.import_sheet(path) == 2 and marks(course) == {"cy": 2, "dee": 1, "fay": 0}
