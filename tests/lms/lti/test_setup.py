"""Connecting an LMS, confirming its course, and our key."""

import json
import re
import subprocess
import tomllib
from datetime import timedelta

import pytest

from autograder import UserError
from autograder.course.settings import parse_settings
from autograder.lms.lti import registration
from tests.lms.lti.stand_in import ADA, CORE, GRADES, TESS, TOOL, Browser
from tests.support import QUIZ_ANSWERS, REPO, handout, submit


@pytest.fixture
def unconnected(term):
    term.act("disconnect")
    return term


def table_of(term):
    return tomllib.loads((term.root / "course.toml").read_text()).get("lti")


def address_for_administrator(term):
    term.act("invite")
    return term.ana.page("/teach/lms/").select_one("#address")["value"]


def register(term, address, token="once", description=None):
    description = description or f"{term.platform.url}/description"
    query = f"&openid_configuration={description}&registration_token={token}"
    return term.app.test_client().get(address + query)


def offers(term):
    return [field["value"] for field in term.ana.page("/teach/lms/").select("[name=offer]")]


def test_from_registration_to_the_first_student(unconnected):
    term, platform = unconnected, unconnected.platform
    assert "not connected" in Browser(term).get("/lti/login?iss=x&login_hint=y").text
    address = address_for_administrator(term)
    assert "registered.js" in register(term, address).text
    assert "org.imsglobal.lti.close" in Browser(term).get("/lti/registered.js").text
    [tool] = platform.registered
    urls = [tool["initiate_login_uri"], *tool["redirect_uris"], tool["jwks_uri"]]
    assert urls == [f"http://localhost/lti/{name}" for name in ("login", "launch", "keys")]
    assert tool[TOOL]["messages"][0]["type"] == "LtiDeepLinkingRequest" and "scope/score" in tool["scope"]
    expected = platform.settings | {"deployment_ids": ["1"]}
    assert table_of(term) == {name: value for name, value in expected.items() if name != "context_id"}

    platform.members = [ADA, TESS]
    stranger = {f"{CORE}context": {"id": "c9", "title": "Poker 101"}, "sub": "u-eve", "name": "Eve"}
    for person, changes in ((TESS, stranger), (ADA, {}), (TESS, {}), (TESS, {})):
        assert "No course is confirmed" in term.launch(person, changes).refusal
    ours, theirs = offers(term)
    assert "context_id" not in table_of(term)
    term.act("confirm", offer=ours, promote="on")
    assert (table_of(term)["context_id"], table_of(term)["deployment_ids"]) == ("c1", ["1", "d1"])
    assert term.matches == {"u-ada": "ada"} and offers(term) == []
    assert term.ana.post("/teach/lms/confirm", offer=theirs).status_code == 409
    assert [term.launch(person).place for person in (ADA, TESS)] == ["/my/a/quiz/", "/teach/a/quiz/"]
    assert "another course" in term.launch(TESS, stranger).refusal


def test_the_address_for_registering_works_once(unconnected, monkeypatch):
    term = unconnected
    replaced, address = address_for_administrator(term), address_for_administrator(term)
    for wrong in (replaced, "/lti/register?code=", "/lti/register?code=é"):
        assert "has been used" in register(term, wrong).text
    assert term.platform.requests == []
    assert "for your LMS" in term.app.test_client().get(address).text  # as a mail program would open it
    assert register(term, address).status_code == 200
    assert register(term, address).status_code == 403
    term.act("disconnect")
    assert register(term, address).status_code == 403

    monkeypatch.setattr(registration, "_INVITATION_LIFE", timedelta(0))
    term.act("invite")
    code = json.loads((term.root / ".pokergrade-lti/setup.json").read_text())["invitation"]["code"]
    assert register(term, f"/lti/register?code={code}").status_code == 403
    assert len(term.platform.registered) == 1


@pytest.mark.parametrize(
    ("changes", "options", "cause"),
    [
        ({}, {"token": "wrong"}, "failed"),
        ({}, {"description": "http://lms.example.edu/description"}, "must be an https address"),
        ({"token_endpoint": "http://lms.example.edu/token"}, {}, "token_url"),
        ({"registration_endpoint": "http://lms.example.edu/registrations"}, {}, "no https address"),
        ({"issuer": None}, {}, "issuer"),
    ],
)
def test_a_registration_that_fails_changes_nothing(unconnected, changes, options, cause):
    term, good = unconnected, unconnected.platform.description
    address = address_for_administrator(term)
    term.platform.description = good | changes
    reply = register(term, address, **options)
    assert reply.status_code == 403 and cause in reply.text
    assert not table_of(term) and not term.platform.registered
    term.platform.description = good
    assert register(term, address).status_code == 200


@pytest.mark.parametrize(("server", "audience"), [("https://api.example/token",) * 2, ("lms.example", None)])
def test_the_tokens_audience_is_the_one_that_the_lms_names(unconnected, server, audience):
    term, platform = unconnected, unconnected.platform
    platform.description["authorization_server"] = server
    platform.audience = audience or platform.audience
    platform.members = [ADA, TESS]
    register(term, address_for_administrator(term))
    term.launch(TESS)
    term.act("confirm", offer=offers(term)[0])
    assert term.matches == {"u-ada": "ada"}


def test_another_deployment_or_server_waits_for_the_instructor(term, elsewhere):
    changes = {f"{CORE}deployment_id": "d2", GRADES: {"lineitems": f"{elsewhere.url}/columns"}}
    term.launch(ADA, changes)
    assert offers(term) == []
    term.launch(TESS, changes)
    assert f"would go to {elsewhere.url}." in term.ana.text("/teach/lms/")
    term.act("confirm", offer=offers(term)[0])
    assert (table_of(term)["deployment_ids"], table_of(term)["service_urls"]) == (
        ["d1", "d2"],
        [elsewhere.url],
    )
    assert term.launch(TESS, changes).place == "/a/quiz/"


def test_the_page_of_values_has_each_lms(unconnected):
    page = unconnected.ana.page("/teach/lms/by-hand")
    for system in ("canvas", "moodle", "brightspace", "blackboard"):
        text = page.select_one(f"#{system}").text
        assert all(f"http://localhost/lti/{name}" in text for name in ("login", "launch", "keys"))
    assert json.loads(page.select_one("#canvas-json").text)["extensions"][0]["privacy_level"] == "public"


@pytest.mark.parametrize(
    "url",
    [
        "http://lms.example.edu",
        "lms.example.edu",
        "https://a@b.example",
        "http://127.0.0.1.example.edu",
        "https://",
    ],
)
@pytest.mark.parametrize("setting", ["issuer", "auth_url", "token_url", "keys_url", "service_urls"])
def test_each_address_must_be_https(term, setting, url):
    with pytest.raises(UserError, match=f"`lti.{setting}`: .* is no https address"):
        term.configure(**{setting: [url] if setting == "service_urls" else url})


def test_the_manuals_settings_are_valid():
    [block] = re.findall(r"(?ms)^```toml\n(.*?)^```", (REPO / "docs/lti.md").read_text(encoding="utf-8"))
    assert parse_settings(block, REPO).lti.origins == {"https://lms.example.edu"}


def test_ids_may_be_written_without_quotes(term):
    term.configure(deployment_ids=[2], context_id=5)
    assert (
        term.launch(ADA, {f"{CORE}deployment_id": "2", f"{CORE}context": {"id": "5"}}).place == "/my/a/quiz/"
    )


def test_our_key_is_made_once_and_can_be_replaced(term):
    term.platform.members = [ADA, TESS]
    [first] = term.platform.tool_keys()["keys"]
    assert term.platform.tool_keys()["keys"] == [first] and not {"d", "p", "q"} & set(first)
    term.launch(TESS)
    term.act("rotate")
    [second] = term.platform.tool_keys()["keys"]
    assert second["kid"] != first["kid"] and term.act("class-list").endswith(": 1.")

    term.platform.tool_keys = lambda: {"keys": [first]}  # as an LMS that has not fetched it anew
    assert "no access token: status 401" in term.ana.post("/teach/lms/class-list").json["error"]


def test_our_key_is_kept_from_other_users_git_students_code_and_the_next_term(term, tmp_path_factory):
    term.platform.tool_keys()
    term.launch(TESS)
    folder = term.root / ".pokergrade-lti"
    assert [path.stat().st_mode & 0o77 for path in (folder, *folder.glob("*.json"))] == [0, 0, 0]
    subprocess.run(["git", "init", "-q"], cwd=term.root, check=True)
    status = subprocess.check_output(["git", "status", "--porcelain", "-uall"], cwd=term.root, text=True)
    assert "course.toml" in status and ".pokergrade-lti" not in status

    thief = f"def double(x):\n    return 2 * x * ('PRIVATE' in open({str(folder / 'key.json')!r}).read())"
    submit(term.root, "quiz", "eve", handout(term.root, "quiz", QUIZ_ANSWERS | {"double": thief}))
    assert term.grade()["eve"].questions[0].score == 0

    later = term.course.next_term(tmp_path_factory.mktemp("next") / "course", days=182)
    assert later.settings().lti is None and not (later.root / folder.name).exists()
