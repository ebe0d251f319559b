"""Which launches are let in, as whom, and where they land."""

import time

import jwt
import pytest
from bs4 import BeautifulSoup

from autograder import once
from autograder.lms import lti
from autograder.web.app import SiteApp
from autograder.web.steps import StepRunner
from tests.lms.lti.stand_in import (
    ADA,
    CORE,
    DEEP,
    INSTRUCTOR,
    LEARNER,
    TESS,
    VOCABULARY,
    Browser,
    asking_for_link,
    key_named,
    user,
)

ASSISTANT = f"{VOCABULARY}membership/Instructor#TeachingAssistant"
STUDENT_PAGE, MARKER_PAGE, INSTRUCTOR_PAGE = "/my/a/quiz/", "/a/quiz/", "/teach/a/quiz/"


def test_a_student_lands_at_the_links_assignment_as_the_one_on_the_roster(term):
    ada = term.launch(ADA)
    assert ada.place == STUDENT_PAGE and term.matches == {"u-ada": "ada"}
    ada.hand_in()
    assert len(term.student("ada").badges()) == 1
    assert [ada.get(path).status_code for path in (MARKER_PAGE, INSTRUCTOR_PAGE)] == [403, 403]


@pytest.mark.parametrize(
    ("changes", "place"),
    [
        ({f"{CORE}custom": None}, "/my/"),
        ({f"{CORE}custom": {"assignment": "../../teach"}}, "/my/"),
        (
            {f"{CORE}custom": None, f"{CORE}target_link_uri": "https://x.example/?assignment=quiz"},
            STUDENT_PAGE,
        ),
        ({"aud": ["tool"], "azp": "tool"}, STUDENT_PAGE),
        ({"iat": 30, "nbf": 30}, STUDENT_PAGE),
        ({"sub": 7, f"{CORE}lis": [], "given_name": None}, STUDENT_PAGE),
    ],
)
def test_launches_as_systems_really_send_them(term, changes, place):
    changes = {
        name: time.time() + value if name in ("iat", "nbf") else value for name, value in changes.items()
    }
    assert term.launch(ADA, changes).place == place


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"exp": 1_700_000_000}, "has expired"),
        ({"exp": None}, '"exp"'),
        ({"iat": 4_000_000_000, "exp": 4_000_000_060}, "in the future"),
        ({"nbf": 4_000_000_000}, "in the future"),
        ({"nonce": "another"}, "replayed"),
        ({"nonce": None}, "nonce"),
        ({"iss": "https://other.example"}, "issuer 'https://other.example'"),
        ({"aud": "other"}, "client_id 'other'"),
        ({"aud": ["tool", "other"]}, "client_id 'other'"),
        ({"aud": []}, "client_id"),
        ({"azp": "other"}, "client_id 'other'"),
        ({f"{CORE}deployment_id": "d2"}, "'d2', is not among our deployment_ids"),
        ({f"{CORE}deployment_id": None}, "no deployment_id"),
        (
            {f"{CORE}context": {"id": "c2", "title": "<b>Art</b>"}},
            "another course of your LMS than '<b>Art</b>'",
        ),
        ({f"{CORE}context": None}, "from no course"),
        ({f"{CORE}version": "1.1"}, "1.3.0"),
        ({f"{CORE}message_type": "LtiSubmissionReviewRequest"}, "only these kinds"),
        ({f"{CORE}resource_link": "x"}, "does not have the form"),
        ({"sub": None}, "sub"),
        ({"sub": ["u-ada"]}, "sub"),
    ],
)
def test_a_faulty_launch_is_refused_with_its_cause(term, changes, cause):
    for person in (ADA, TESS):
        assert cause in term.launch(person, changes).refusal
    assert term.matches == {} and term.course.lti_setup().record().staff == {}


@pytest.mark.parametrize(
    ("sign", "cause"),
    [
        (lambda claims: jwt.encode(claims, None, "none", {"kid": "first"}), "no valid signature"),
        (
            lambda claims: jwt.encode(claims, key_named("thief"), "RS256", {"kid": "first"}),
            "no valid signature",
        ),
        (
            lambda claims: jwt.encode(claims, key_named("thief"), "RS256", {"kid": "thief"}),
            "no valid signature",
        ),
        (lambda claims: jwt.encode(claims, "k" * 32, "HS256", {"kid": "first"}), "no valid signature"),
        (lambda claims: "no.token", "3 parts"),
        (lambda claims: "W10.W10.", "does not have the form"),
        (lambda claims: "", "not 1.1"),
    ],
)
def test_a_launch_that_the_lms_has_not_signed_is_refused(term, sign, cause):
    login = (browser := Browser(term)).log_in()
    assert (
        cause
        in browser.send(login["state"], sign(term.platform.claims(TESS) | {"nonce": login["nonce"]})).refusal
    )


@pytest.mark.parametrize("is_framed", [False, True])
def test_a_launch_works_once(term, is_framed):
    login = (first := Browser(term)).log_in(is_framed)
    token = term.platform.sign(term.platform.claims(ADA) | {"nonce": login["nonce"]})
    assert first.send(login["state"], token).reply.status_code == 200
    assert "used already" in first.send(login["state"], token).shown
    thief = Browser(term)
    assert "replayed" in thief.send(thief.log_in(is_framed)["state"], token).refusal


def test_a_launch_needs_the_browser_that_logged_in_and_a_recent_login(term, monkeypatch):
    def launch_after(login, browser):
        return browser.send(
            login["state"], term.platform.sign(term.platform.claims(ADA) | {"nonce": login["nonce"]})
        )

    assert "no cookie from the login" in launch_after(Browser(term).log_in(), Browser(term)).refusal
    login = (slow := Browser(term)).log_in()
    later = time.monotonic() + 601
    monkeypatch.setattr(once.time, "monotonic", lambda: later)
    assert "too old" in launch_after(login, slow).refusal


def test_a_login_goes_only_to_our_lms(term):
    browser = Browser(term)
    sent = browser.log_in(target_link_uri="https://other.example/")
    assert browser.reply.location.startswith(f"{term.platform.url}/auth?")
    assert (sent["redirect_uri"], sent["lti_message_hint"]) == ("http://localhost/lti/launch", "x")
    for fields, cause in (
        ({"iss": "https://x.example"}, "issuer"),
        ({"client_id": "x"}, "client_id"),
        ({"iss": ""}, "iss"),
    ):
        assert browser.log_in(**fields) == {} and cause in browser.refusal


def test_in_a_frame_a_launch_needs_no_cookie_and_ends_at_a_button(term):
    ada = term.launch(ADA, is_framed=True)
    policy = ada.reply.headers["Content-Security-Policy"]
    assert "frame-ancestors" not in policy and ada.get("/my/").status_code == 403
    way_in = BeautifulSoup(ada.reply.text, "html.parser").select_one("a[target=_blank]")["href"]
    assert term.tokens["ada"] not in ada.reply.text
    page = ada.get(way_in)
    assert (
        page.request.path == STUDENT_PAGE
        and "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
    )
    assert Browser(term).get(way_in).status_code == 403


def test_nobody_can_send_another_the_last_step_of_their_own_launch(term):
    framed = BeautifulSoup(term.launch(ADA, is_framed=True).reply.text, "html.parser").select_one("main a")[
        "href"
    ]
    login = (ada := Browser(term)).log_in()
    token = term.platform.sign(term.platform.claims(ADA) | {"nonce": login["nonce"]})
    unframed = ada.client.post("/lti/launch", data={"state": login["state"], "id_token": token}).location
    for address in (framed, unframed):
        reply = (ben := Browser(term)).client.get(address, headers={"Sec-Fetch-Site": "cross-site"})
        assert "cannot be copied" in reply.text and ben.get("/my/").status_code == 403


def test_behind_a_proxy_the_cookie_can_come_back_from_another_site(term):
    term.app = SiteApp(term.course, steps=StepRunner(term.course), url="https://cs.example.edu/poker")
    sent = (browser := Browser(term)).log_in()
    cookie = browser.reply.headers["Set-Cookie"]
    assert sent["redirect_uri"] == "https://cs.example.edu/poker/lti/launch"
    assert all(part in cookie for part in ("Secure", "SameSite=None", "HttpOnly", "Path=/poker/lti;"))


def test_the_lms_may_change_its_key_and_is_not_asked_for_it_each_time(term):
    assert term.launch(ADA).place == term.launch(ADA).place
    assert [path for path, _ in term.platform.requests] == ["/keys"]
    term.platform.key_name = "second"
    assert term.launch(ADA).place == STUDENT_PAGE
    term.configure(keys_url=f"{term.platform.url}/nothing")
    assert "Check keys_url" in term.launch(ADA).refusal


@pytest.mark.parametrize(
    ("roles", "place"),
    [
        (["Learner"], STUDENT_PAGE),
        ([LEARNER, f"{VOCABULARY}institution/person#Instructor"], STUDENT_PAGE),
        ([LEARNER, INSTRUCTOR], STUDENT_PAGE),
        ([f"{VOCABULARY}membership/Learner#Instructor"], STUDENT_PAGE),
        ([INSTRUCTOR, f"{VOCABULARY}institution/person#Student"], MARKER_PAGE),
        ([INSTRUCTOR, ASSISTANT], MARKER_PAGE),
        ([ASSISTANT], MARKER_PAGE),
        ([], None),
        ([f"{VOCABULARY}institution/person#Student"], None),
        ([f"{VOCABULARY}institution/person#Instructor", f"{VOCABULARY}system/person#Administrator"], None),
        (
            [f"{VOCABULARY}membership#{role}" for role in ("Mentor", "ContentDeveloper", "Administrator")],
            None,
        ),
        ([f"{VOCABULARY}membership/Mentor#Instructor", "https://other.example/membership#Instructor"], None),
        ([LEARNER, "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"], None),
    ],
)
def test_only_roles_within_the_course_count(term, roles, place):
    browser = term.launch(ADA | {"roles": roles})
    if place:
        assert browser.place == place and browser.get("/teach/").status_code == 403
    else:
        assert "let in" in browser.refusal


def test_staff_are_markers_until_our_instructor_promotes_them(term):
    tess = term.launch(TESS)
    assert (
        tess.post("/teach/lms/staff", user="u-tess", role="instructor", confirmed="promote").status_code
        == 403
    )
    assert term.ana.post("/teach/lms/staff", user="u-tess", role="instructor").status_code == 428
    term.ana.post("/teach/lms/staff", user="u-tess", role="instructor", confirmed="promote")
    assert tess.get("/teach/").status_code == 200 and term.launch(TESS).place == INSTRUCTOR_PAGE

    namesake = term.launch(TESS | {"user_id": "u-other"})
    assert namesake.place == MARKER_PAGE and "Marking as Tess Marlow (LMS 2)" in namesake.shown
    term.act("staff", user="u-tess", role="marker")
    assert (tess.get("/teach/").status_code, tess.get(MARKER_PAGE).status_code) == (403, 200)
    term.act("staff", user="u-tess", role="none")
    assert tess.get(MARKER_PAGE).status_code == 403


@pytest.mark.parametrize("change", ["learner", "observer", "off the list", "other course", "disconnected"])
def test_staff_are_signed_out_once_they_are_staff_no_longer(term, change):
    term.platform.members = [TESS]
    tess = term.launch(TESS)
    term.ana.post("/teach/lms/staff", user="u-tess", role="instructor", confirmed="promote")
    assert tess.get(INSTRUCTOR_PAGE).status_code == 200
    if change == "learner":
        term.launch(TESS | {"roles": [LEARNER]})
    elif change == "observer":
        term.launch(TESS | {"roles": ["Mentor"]})
    elif change == "off the list":
        term.platform.members = [TESS | {"status": "Inactive"}]
        term.act("class-list")
    elif change == "other course":
        term.configure(context_id="c2")
    else:
        term.act("disconnect")
        term.configure(**term.platform.settings)
    assert tess.get(MARKER_PAGE).status_code == 403
    assert change == "other course" or term.launch(TESS).place == MARKER_PAGE


def test_a_student_after_staff_on_one_computer_gets_no_staff_pages(term):
    shared = term.launch(TESS).launch(term.platform.claims(ADA))
    assert shared.place == STUDENT_PAGE and shared.get(MARKER_PAGE).status_code == 403


def test_a_launch_does_not_cost_the_instructor_their_own_link(term):
    browser = Browser(term)
    browser.client = term.ana.client
    assert browser.launch(term.platform.claims(TESS)).place == INSTRUCTOR_PAGE


def test_revoking_a_link_signs_a_student_out_until_their_next_launch(term):
    ada = term.launch(ADA)
    term.course.revoke_link("ada")
    assert term.launch(ADA).place == STUDENT_PAGE and ada.get("/my/").status_code == 403


def test_deep_linking_names_the_assignment_and_asks_for_a_column(term):
    (term.root / "source/broken").mkdir()
    (term.root / "source/broken/broken.ipynb").write_text("{")
    page = term.launch(TESS, asking_for_link(term), is_framed=True).reply.text
    [form] = BeautifulSoup(page, "html.parser").select("form")
    reply = term.platform.read(form.input["value"], audience=term.platform.url)
    [link] = reply[f"{DEEP}content_items"]
    assert (form["action"], reply[f"{DEEP}data"]) == (f"{term.platform.url}/back", "opaque")
    key = link["custom"].pop("assignment_key")
    assert (link["custom"], link["url"]) == (
        {"assignment": "quiz"},
        "http://localhost/lti/launch?assignment=quiz",
    )
    assert link["lineItem"] == {"scoreMaximum": 10, "label": "quiz", "tag": "quiz", "resourceId": key}


def test_deep_linking_is_for_staff_and_our_lms_alone(term):
    assert "Only the course's staff" in term.launch(ADA, asking_for_link(term)).refusal
    for url in ("https://other.example/back", "javascript:alert(1)"):
        assert "none of its https servers" in term.launch(TESS, asking_for_link(term, url)).refusal


def test_a_link_follows_its_assignment_to_a_new_name(term):
    term.launch(TESS)
    unopened = term.pick("quiz", column="2")
    term.course.rename("quiz", "exam")
    assert term.launch(ADA, link="by hand", column="").place == "/my/a/exam/"
    term.course.new("quiz")
    assert (
        term.launch(ADA).place == term.launch(ADA, unopened, link="link-2", column="2").place == "/my/a/exam/"
    )
    assert term.launch(ADA, link="by hand, and unopened", column="").place == "/my/"
    assert term.launch(TESS, term.pick("quiz", column="1")).place == MARKER_PAGE


def test_without_the_extra_each_way_in_names_it(term, monkeypatch):
    monkeypatch.setattr(lti, "has_library", lambda: False)
    term.app = SiteApp(term.course, steps=StepRunner(term.course))
    assert "pip install" in term.app.test_client().get("/lti/keys").text
    assert "pip install" in term.instructor().get("/teach/lms/").text
    assert term.student("ada").get(STUDENT_PAGE).status_code == 200


def test_a_name_from_the_lms_stays_text(term):
    name = '<img src=x onerror="alert(1)">\n\x1b[31m \ud800'
    for person in (user("u-1", name, roles=[INSTRUCTOR]), user("u-2", name)):
        assert "<img" not in term.launch(person, is_framed=True).reply.text
    page = term.ana.page("/teach/lms/")
    assert page.text.count("<img src=x") >= 2 and not page.select("img") and "\x1b" not in page.text
