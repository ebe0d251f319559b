from autograder.roster.index import StudentIndex


def index_of_three():
    index = StudentIndex()
    index.add("ada", [("id", "7"), ("username", "7"), ("email", "ada@x.edu")], ["adaquill", "quillada"])
    index.add("ben", [("participant", "7")], ["samlee"])
    index.add("cy", [("id", "007")], ["samlee"])
    return index


def test_a_search_lists_everyone_who_fits_once_and_in_order():
    index = index_of_three()
    assert index.with_id("7") == ["ada", "ben"]
    assert index.with_name("samlee", "quillada", "adaquill") == ["ada", "ben", "cy"]
    assert index.with_any_id([("id", "007"), ("id", "7"), ("username", "7")]) == ["ada", "cy"]


def test_kinds_and_spellings_must_be_exact():
    index = index_of_three()
    assert index.with_id("7", "participant", "email") == ["ben"]
    assert index.with_any_id([("email", "7")]) == index.with_id("ADA@x.edu") == []
    assert index.with_id("samlee") == index.with_name("7") == index.with_name() == []
