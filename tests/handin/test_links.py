"""`links`, and who gets in with one."""

import email
import email.policy
import io
import sys

import pytest

from autograder import UserError
from autograder.marking.answer_groups import alias_of
from autograder.web.app import SiteApp
from tests.handin.term import API, PAGE, ROSTER
from tests.support import files_in, pokergrade, records
from tests.web.clients import Person


def links(term, *arguments, expect=0):
    return pokergrade("links", *arguments, "--course", term.root, expect=expect)


def test_a_link_stays_the_same_until_it_is_revoked(term):
    roster = term.root / "roster.csv"
    rows = records(links(term, roster, "--url", "https://grades.example.edu/").stdout)
    assert rows[0] == {
        "student": "ada",
        "name": "Ada Quill",
        "email": "ada@example.edu",
        "link": f"https://grades.example.edu/?token={term.tokens['ada']}",
    }
    ada = term.student("ada")
    ada.hand_in()
    links(term, "--revoke", "ADA@example.edu")
    assert ada.get(PAGE).status_code == 403 and "error" in ada.state(1)

    roster.write_text("Email;Name;ID\nben@example.edu;Ben Stone;7\nada@example.edu;Ada Quill;8\n;=Di;9\n")
    ben, ada, di = records(links(term, roster).stdout)
    assert (ben["student"], ben["name"]) == ("ben", "Ben Stone") and ben["link"].endswith(term.tokens["ben"])
    assert di["name"] == "'=Di"
    term.tokens["ada"] = ada["link"].partition("token=")[2]
    assert term.student("ada").state(1)["attempt"] == 1
    if sys.platform != "win32":
        assert (term.root / ".pokergrade-students.json").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("roster", "words"),
    [
        ("Username,Name\ndi,Di Moss\nada,Adam Stone\n", "may be someone else"),
        ("Username,Name,Email\nada,Mina Quill,mina@example.edu\n", "may be someone else"),
        ("Username,Email\ndi,\nada,ben@example.edu\n", "may be someone else"),
        ("Name,Username\nDi Moss,di\nEd Lee,N/A\nFay Wu,N/A\n", "of their own"),
    ],
)
def test_a_roster_that_could_give_one_students_link_to_another_is_refused(term, roster, words):
    (term.root / "other.csv").write_text(roster)
    with pytest.raises(UserError, match=words):
        term.course.links(term.root / "other.csv")
    assert [person.id for person in term.course.links()] == ["ada", "ben", "cy"]


def test_drafts_hold_each_students_own_link(term):
    assert "no email address for Cy Rao" in links(term, "--to", "mail", expect=1).stderr
    draft = email.message_from_bytes(
        (term.root / "links-mail/ben.eml").read_bytes(), policy=email.policy.SMTP
    )
    assert draft["To"] == "Ben Okafor <ben@example.edu>"
    assert [name for name, token in term.tokens.items() if token in draft.get_content()] == ["ben"]


def test_the_instructor_makes_links_on_the_site(term):
    ana = term.instructor()
    ana.post("/teach/links/", roster=(io.BytesIO(f"{ROSTER}di,Di Moss,\n".encode()), "class.csv"))
    ana.post("/teach/links/revoke", student="cy", confirmed="revoke")
    assert [row["student"] for row in records(ana.get("/teach/links/links.csv").text)] == ["ada", "ben", "di"]
    assert sorted(files_in(ana.get("/teach/links/mail.zip").data)) == ["ada.eml", "ben.eml", "di.eml"]


def requests_for(app, key):
    """A request for each of the application's routes, about Ada's work."""
    values = {"<assignment>": "quiz", "<alias>": alias_of("quiz", "ada"), "<int:number>": "1", "<key>": key}
    for rule in app.url_map.iter_rules():
        path = rule.rule.replace("<path:filename>", "forms.js")
        for placeholder, value in values.items():
            path = path.replace(placeholder, value)
        assert "<" not in path
        for method in rule.methods & {"GET", "POST"}:
            yield rule.endpoint, method, f"{path}?name=quiz.ipynb&q=why"


def test_every_route_under_every_role(term):
    ada = term.student("ada")
    ada.hand_in(why="Adas own words.")
    term.quiz.release(zip=True)
    term.grade()
    term.quiz.feedback(to="site")
    key = ada.page(PAGE).select_one("details.card")["id"].removeprefix("attempt-")
    revoked = term.student("cy")
    term.course.revoke_link("cy")
    stranger = Person(term.app, term.root, "gone")
    term.course.markers().revoke("gone")
    marker, instructor = Person(term.app, term.root, "bo"), term.instructor()
    staff_token = term.course.markers().links()["bo"].partition("token=")[2]
    marker.bearer = {"Authorization": f"Bearer {staff_token}"}
    roles = {"stranger": stranger, "revoked": revoked, "marker": marker, "instructor": instructor}
    roles |= {"ben": term.student("ben"), "ada": ada}

    requests = sorted(requests_for(term.app, key), key=lambda request: "sign-out" in request[2])
    assert len(requests) > 70
    for endpoint, method, path in requests:
        allowed = {"marker", "instructor"}
        if endpoint.startswith("lti."):  # Only a launch counts there, and no cookie.
            statuses = {person.client.open(path, method=method).status_code for person in roles.values()}
            assert statuses == ({200} if endpoint in ("lti.keys", "lti.script") else {403})
            continue
        if endpoint.startswith("teaching."):
            allowed = {"instructor"}
        elif endpoint.startswith("learning."):
            allowed = {"ada", "ben"}
        elif endpoint in ("static", "overview.home"):
            allowed |= {"ada", "ben"}
        for role, person in roles.items():
            if role == "instructor" and role in allowed and method == "POST":
                continue  # It would start steps. tests/web has those.
            headers = person.proof | getattr(person, "bearer", {})
            reply = person.client.open(path, method=method, headers=headers, follow_redirects=True)
            if "sign-out" not in path or role not in allowed:
                assert (reply.status_code in (401, 403)) == (role not in allowed), (role, method, path)
            if role in ("ben", "stranger", "revoked"):
                assert b"Adas own words" not in reply.data and b"Quill" not in reply.data, (role, path)
            if role == "ada":
                assert b"BEGIN SOLUTION" not in reply.data and b"Okafor" not in reply.data, path


def test_a_cookie_needs_the_pages_proof_and_opens_no_api(term):
    ada = term.student("ada")
    assert (
        ada.client.post(f"{PAGE}attempts", data={"file": (io.BytesIO(b"{}"), "a.ipynb")}).status_code == 403
    )
    assert ada.post(API, file=(io.BytesIO(b"{}"), "a.ipynb")).status_code == 401
    assert term.app.test_client().get(PAGE, headers=ada.bearer).status_code == 403
    assert SiteApp(term.course).test_client().get(f"/?token={term.tokens['ada']}").status_code == 403


def test_a_token_leaves_the_address_and_staff_keep_their_own(term):
    ana = term.instructor()
    reply = ana.client.get(f"/?token={term.tokens['ada']}")
    assert (reply.location, reply.headers["Referrer-Policy"]) == ("/my/", "no-referrer")
    assert term.tokens["ada"] not in ana.get(PAGE).text and "Ada Quill" in ana.get(PAGE).text
    assert "Instructor:" in ana.get("/").text


def test_an_error_for_staff_is_not_shown_to_a_student(term, caplog):
    ada = term.student("ada")
    ada.hand_in()
    term.grade()
    term.quiz.feedback(to="site")
    (term.root / "source/quiz/quiz.ipynb").write_text("{ half saved")
    reply = ada.get(f"{PAGE}feedback")
    assert reply.status_code == 503 and "quiz.ipynb" not in reply.text and "quiz.ipynb" in caplog.text
