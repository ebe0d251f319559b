"""Who may reach the marking pages, and see what they show."""

import base64
import re
import shutil
import ssl
import subprocess
import urllib.request

import pytest

from autograder import Course, UserError
from autograder.marking.answer_groups import alias_of
from autograder.web.app import SiteApp
from autograder.web.serving import SiteServer
from tests.marking.course import hand_in, marks
from tests.support import command


def link_of(course, name):
    return Course(course).markers().invite(name, "http://localhost")


def test_every_route_needs_a_token_that_is_not_revoked(course):
    app, link = SiteApp(Course(course)), link_of(course, "bo")
    (bo := app.test_client()).get(link)
    assert bo.get("/a/quiz/students").status_code == 200
    Course(course).markers().revoke("bo")
    for rule in app.url_map.iter_rules():
        path = re.sub("<[^>]+>", "quiz", rule.rule)
        for client, query in ((app.test_client(), ""), (app.test_client(), "?token=é"), (bo, "")):
            reply = client.open(path + query, method="POST" if "POST" in rule.methods else "GET")
            assert reply.status_code == 403 and "quiz" not in reply.text, path
    assert bo.get(link).status_code == 403 and link_of(course, "bo") != link
    assert (course / ".pokergrade-markers.json").stat().st_mode & 0o77 == 0


def test_the_report_and_the_marking_pages_link_to_similar_work(course):
    (ana := SiteApp(Course(course)).test_client()).get(link_of(course, "ana"))
    assert "/a/quiz/similar" not in ana.get("/").text
    (quiz := Course(course).assignment("quiz")).similar()
    assert "/a/quiz/similar" in ana.get("/").text and "not proof" in ana.get("/a/quiz/similar").text
    assert 'href="quiz-similar.html"' in quiz.report().read_text()


def test_a_picture_that_the_code_saved_is_for_markers_alone(course):
    saves = "def double(x):\n    open('seen.svg', 'w').write(f'{x:<6}')\n    return 2 * x"
    hand_in(course, "ada", double=saves, why="![](seen.svg)")
    (quiz := Course(course).assignment("quiz")).grade("ada", jobs=1)
    (ana := SiteApp(Course(course)).test_client()).get(link_of(course, "ana"))
    picture = base64.b64encode((course / "autograded/ada/quiz/seen.svg").read_bytes()).decode()
    assert picture in ana.get(f"/a/quiz/answer/{alias_of('quiz', 'ada')}?q=why").text
    assert picture not in quiz.feedback_page("ada").read_text()


def test_the_ticket_that_opens_the_browser_works_once(course):
    app = SiteApp(Course(course))
    ticket = app.auth.ticket_for(link_of(course, "ana").partition("=")[2])
    assert [app.test_client().get(f"/?token={ticket}").status_code for _ in range(2)] == [302, 403]


def test_a_forged_request_changes_nothing(course):
    (ana := SiteApp(Course(course)).test_client()).get(link_of(course, "ana"))
    page = ana.get("/a/quiz/next?q=why", follow_redirects=True)
    proof, version = (re.search(f'{name}="(.*?)"', page.text)[1] for name in ("proof", '"version" value'))

    def save(headers):
        return ana.post(
            page.request.url, data={"version": version, "score": "1", "comment": "Why?"}, headers=headers
        )

    for headers in ({}, {"X-Proof": "é"}, {"X-Proof": proof, "Origin": "http://localhost:9"}):
        assert save(headers).status_code == 403
    assert marks(course) == {"fay": 0}
    assert (
        save({"X-Proof": proof, "Origin": "http://localhost"}).status_code == 200
        and 1 in marks(course).values()
    )


@pytest.mark.parametrize("host", ["0.0.0.0", "", "::", "192.0.2.1", "localhost.example"])
def test_only_loopback_is_served_without_tls(host):
    with pytest.raises(UserError, match="Give --cert and --key"):
        SiteServer(host, 0, None, None)


@pytest.mark.skipif(not shutil.which("openssl"), reason="no openssl on the PATH")
def test_tls(course, tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=app -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*make.split(), "-out", cert, "-keyout", key], check=True, capture_output=True)
    with pytest.raises(UserError, match="not a certificate and its key"):
        SiteServer("127.0.0.1", 0, cert, None)
    options = ("--course", course, "--no-browser", "--hide-names", "--port", 0, "--cert", cert, "--key", key)
    with subprocess.Popen(command("mark", *options), stdout=subprocess.PIPE, text=True) as server:
        try:
            secure = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=cert))
            cookies, direct = urllib.request.HTTPCookieProcessor(), urllib.request.ProxyHandler({})
            reply = urllib.request.build_opener(secure, cookies, direct).open(
                server.stdout.readline().split()[-1]
            )
            page = reply.read().decode()
        finally:
            server.kill()
    assert reply.url.startswith("https://") and "Mark 5" in page and "Show names" not in page
    assert [cookie.secure for cookie in cookies.cookiejar] == [True]
