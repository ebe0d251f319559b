"""What stops a release, what is only a warning, and what no option overrides."""

import pytest

from autograder import Course, Refused
from autograder.authoring.leaks import stray_delimiters, student_texts
from autograder.course import CourseFolder
from tests.support import Heard, answer, checks, code, handout, make_course, plan_of, pokergrade, submit

SOLUTION = "def spread(values):\n    ordered = sorted(values)\n    return ordered[-1] - ordered[0]"
FAULTY = [
    code(SOLUTION, "markdown"),
    answer("spread", SOLUTION),
    checks("test_it", 1, "assert not spread([1, 2])"),
]
FAULTS = ("The reference fails test_it", "would show students the solution of spread")
OWN_MARKERS = """\
c.ClearHiddenTests.begin_test_delimeter = "START SECRET"
c.ClearHiddenTests.end_test_delimeter = "STOP SECRET"
c.ClearSolutions.begin_solution_delimeter = "### ANSWER"
c.ClearSolutions.end_solution_delimeter = "#>>>"
"""


def test_without_a_course_toml_faults_are_warnings_but_still_gaps(tmp_path):
    hw = Course(make_course(tmp_path, FAULTY, settings=None), heard := Heard()).assignment("quiz")
    assert (hw.release()[0] / "quiz.ipynb").is_file()
    for said in (heard.messages, hw.check().gaps):
        assert all(fault in " ".join(said) for fault in FAULTS)


def test_with_a_course_toml_only_force_overrides_them(tmp_path):
    course = make_course(tmp_path, FAULTY, settings="separate_tests = false")
    with pytest.raises(Refused, match="--force overrides"):
        Course(course).assignment("quiz").release()
    assert not (course / "release").exists()
    warned = pokergrade("release", "--force", "--course", course, expect=0).stderr
    assert all(fault in warned for fault in FAULTS) and (course / "release/quiz/quiz.ipynb").is_file()
    assert Course(course).assignment("quiz").gradescope(force=True).is_file()


def test_nothing_overrides_a_stray_marker(tmp_path):
    cells = [answer("n", "n = 1"), checks("test_n", 1, visible="# BEGIN HIDEN TESTS\nassert n == 1")]
    hw = Course(make_course(tmp_path, cells, settings=None)).assignment("quiz")
    for write in (hw.release, hw.gradescope):
        with pytest.raises(Refused, match="(?s)No option overrides.*HIDEN"):
            write(force=True)
    assert not [*tmp_path.glob("release"), *tmp_path.glob("*.zip")]


def markers_in(root, cell, config="", file=""):
    make_course(root, [cell])
    (root / "nbgrader_config.py").write_text(config)
    plan = plan_of(root, "quiz")
    return list(stray_delimiters(CourseFolder.open(root), plan, student_texts(plan, {"a.py": file.encode()})))


@pytest.mark.parametrize(
    ("text", "config", "is_stray"),
    [
        ("assert secret\n### END HIDDEN TESTS", "", True),
        ("### BEGIN HIDDEN TESTS\n### END HIDDEN TESTS\n\n### END HIDDEN TESTS", "", False),
        ("### begin hidden tests", "", True),
        ("### BEIGN_HIDDEN_TESTS ###", "", True),
        ("### BEGIN HIDDEN", "", True),
        ("x = 1  # BEGIN SOLUTON", "", True),
        ("=== BEGIN MARKING SCHEME ===", "", True),
        ("<!-- Begin mark scheme -->", "", True),
        ("BEGIN MARK SCHEM", "", True),
        ("# BEGIN HIDDEN TESTS\n# END HIDDEN TESTS", "c.ClearHiddenTests.enabled = False", True),
        ("# BEGIN HIDDEN TESTS\n# END HIDDEN TESTS", OWN_MARKERS, True),
        ("# START SECRTE", OWN_MARKERS, True),
        ("### ANSWR", OWN_MARKERS, True),
        ("x = 1\n#>>>", OWN_MARKERS, True),
        ("# START SECRET\n# end hidden tests\n# STOP SECRET\n# Answer", OWN_MARKERS, False),
        ("# HIDDEN TESTS\n# NO HIDDEN TESTS\n# begin evolution\n# End of solution\n# END SECTION", "", False),
    ],
)
def test_a_marker_is_known_however_it_is_spelt(tmp_path, text, config, is_stray):
    assert bool(markers_in(tmp_path, checks("test_it", 1, visible=text), config)) == is_stray


def test_a_marker_counts_in_a_file_and_an_answer_but_not_in_the_courses_stub(tmp_path):
    stub = "c.ClearSolutions.code_stub = {'python': '# BEGIN SOLUTION\\n# END SOLUTION'}"
    assert markers_in(tmp_path, answer("n", "n = 1"), stub) == []
    assert markers_in(tmp_path, answer("n", "") | {"source": "# BEGIN SOLUTON\nn = 1\n# END SOLUTON"})
    assert markers_in(tmp_path, code("x"), OWN_MARKERS, "# START SECRET")[0].startswith("a.py has the marker")


def test_a_number_that_is_no_finite_float_hides_no_other(tmp_path):
    odd = "a, b, c = float('inf'), float('nan'), 10**400\nd, float = Fraction(c, 3), 0"
    cells = [
        code("It is not 1234.5 but 54912.", "markdown"),
        answer("n", f"from fractions import Fraction\n{odd}\nn = 54912"),
        checks("test_n", 1, "assert a and b and c and d and n, 'No.'"),
    ]
    course = make_course(tmp_path, cells)
    with pytest.raises(Refused) as refused:
        Course(course).assignment("quiz").release()
    [fault] = str(refused.value).splitlines()[1:]
    assert "states the value of `n`" in fault


@pytest.mark.parametrize("settings", [None, "separate_tests = false"])
def test_points_for_the_blank_are_found_in_any_course(tmp_path, settings):
    course = make_course(tmp_path, [answer("n", "n = 1"), checks("test_n", 2, "assert 1, 'No.'")], settings)
    submit(course, "quiz", "ada", handout(course, "quiz"))
    quiz = Course(course, heard := Heard()).assignment("quiz")
    assert any("blank hand-out earns 2 on test_n" in gap for gap in quiz.check().gaps)
    quiz.grade()
    assert any("blank hand-out earns 2 on test_n" in message for message in heard.messages)


def test_tests_in_the_students_process_meet_the_same_rules(tmp_path):
    cells = [
        code("It comes to 54912.", "markdown"),
        code("1 / 0"),
        answer("n", "n = 54912"),
        checks("has_n", 1, "assert n > 5"),
    ]
    gaps = {}
    for mode in ("true", "false"):
        course = make_course(tmp_path / mode, cells, f"separate_tests = {mode}")
        proof = Course(course).assignment("quiz").check()
        gaps[mode] = proof.gaps + proof.advice
    assert gaps["false"] == gaps["true"]
    for rule in ("fails with the reference", "states the value", "needs an id", "no message"):
        assert rule in " ".join(gaps["false"])
