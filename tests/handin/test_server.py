"""The real server: kills, a full disk, uploads that are too large or slow, a cluster, and nginx in front."""

import contextlib
import hashlib
import http.client
import os
import random
import re
import shlex
import shutil
import socket
import subprocess
import sys
import threading
import time
from datetime import UTC, datetime

import psutil
import pytest
import requests

from autograder import Course
from autograder.course import CourseFolder
from autograder.lms.site.attempts import SiteAttempts
from tests.handin.term import API, notebook_of, open_course, until
from tests.remote.dask_cluster import Cluster, alive
from tests.support import REPO, by_student, command
from tests.web.browsing import Server

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="needs confinement")]

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")


class Program(requests.Session):
    """A student's program."""

    def __init__(self, port, token, address=""):
        super().__init__()
        self.trust_env = False
        self.headers["Authorization"] = f"Bearer {token}"
        self.url = (address or f"http://127.0.0.1:{port}") + API

    def send_file(self, data):
        return self.post(self.url, files={"file": ("quiz.ipynb", data)}, timeout=120)

    def result(self, number):
        until(lambda: self.get(f"{self.url}/{number}").json()["state"] == "checked")
        return self.get(f"{self.url}/{number}").json()


def form_with(data):
    request = requests.Request("POST", "http://localhost", files={"file": ("quiz.ipynb", data)}).prepare()
    return request.body, request.headers["Content-Type"]


def begin_upload(port, token, data):
    """Send all but the end of an upload. Returns the connection, and that end."""
    body, content_type = form_with(data)
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
    headers = {"Authorization": f"Bearer {token}", "Content-Type": content_type, "Content-Length": len(body)}
    connection.request("POST", API, body[:-10], headers)
    return connection, body[-10:]


def test_kills_at_many_moments_lose_no_attempt_that_has_a_receipt(tmp_path):
    tokens = open_course(tmp_path, settings='before_due = "score"', top="[site]\nattempts_per_hour = 9999")
    notebook, chance = notebook_of(tmp_path), random.Random(0)
    receipts = {student: {} for student in tokens}
    Course(tmp_path).assignment("quiz").release()

    def keep_sending(student, port, until_killed):
        with Program(port, tokens[student]) as program, contextlib.suppress(requests.RequestException):
            while not until_killed.wait(chance.random() / 10):
                data = notebook + b" " * chance.randrange(1_500_000 if student == "cy" else 9999)
                receipt = program.send_file(data).json()
                receipts[student][receipt["attempt"]] = hashlib.sha256(data).hexdigest()

    for round_number in range(10):
        with Server(tmp_path, "serve") as server:
            killed = threading.Event()
            senders = [
                threading.Thread(target=keep_sending, args=(one, server.port, killed)) for one in tokens
            ]
            for sender in senders:
                sender.start()
            if round_number % 3 == 2:  # Checks are under way by then.
                count = len(list(tmp_path.glob("collected/quiz/site/*/*/check.json")))
                until(lambda: len(list(tmp_path.glob("collected/quiz/site/*/*/check.json"))) > count)  # noqa: B023
            time.sleep(0.1 + chance.random() / 3)
            children = psutil.Process(server.process.pid).children(recursive=True)
        killed.set()
        for sender in senders:
            sender.join()
        until(lambda: not alive(children))  # noqa: B023

    standings = by_student(Course(tmp_path).assignment("quiz").grade())
    with Server(tmp_path, "serve") as server:
        for student, digests in receipts.items():
            assert len(digests) > 5 and standings[student].score == 7
            stored = tmp_path / "collected/quiz/site" / student
            on_disk = {int(path.parts[-3]): path.read_bytes() for path in stored.glob("[0-9]*/files/*")}
            assert (
                digests.items()
                <= {n: hashlib.sha256(data).hexdigest() for n, data in on_disk.items()}.items()
            )
            assert (tmp_path / "submitted" / student / "quiz/quiz.ipynb").read_bytes() == on_disk[
                max(on_disk)
            ]
            with Program(server.port, tokens[student]) as program:
                assert program.result(max(digests))["sha256"] == digests[max(digests)]


def test_an_attempt_is_synced_before_its_receipt(term, monkeypatch):
    synced, fsync = [], os.fsync
    monkeypatch.setattr(os, "fsync", lambda file: (synced.append(os.fstat(file).st_ino), fsync(file)))
    term.student("ada").hand_in()
    attempt = term.root / "collected/quiz/site/ada/1"
    needed = [*attempt.rglob("*"), attempt, *attempt.parents[:5]]
    assert [path for path in needed if path.stat().st_ino not in synced] == []


def test_a_full_disk_gives_a_clear_failure_and_later_a_receipt(tmp_path):
    if subprocess.run(["unshare", "-Urm", "true"], capture_output=True).returncode:
        pytest.skip("cannot mount a small disk here")
    root = tmp_path / "course"
    token = open_course(root)["ada"]
    notebook = notebook_of(root)
    (root / "collected").mkdir()
    serve = shlex.join(command("serve", "--course", root, "--no-browser", "--port", 0))
    script = f"mount -t tmpfs -o size=1m none {root}/collected && exec {serve}"
    with subprocess.Popen(
        ["unshare", "-Urm", "sh", "-c", script], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            program = Program(re.search(r":(\d+)/", server.stdout.readline())[1], token)
            refusal = program.send_file(notebook + b" " * 2_000_000)
            assert refusal.status_code == 507 and "disk is full" in refusal.json()["error"]
            assert program.send_file(notebook).json()["attempt"] == 1
            assert program.result(1)["questions"]
        finally:
            server.terminate()
    assert server.returncode == 0


def test_uploads_are_timed_by_their_end_and_bounded_while_under_way(tmp_path):
    tokens = open_course(tmp_path, top="[site]\nspace_mb = 2")
    with Server(tmp_path, "serve") as server, Program(server.port, tokens["ada"]) as ada:
        too_large = ada.send_file(b" " * 20_000_000)
        assert too_large.status_code == 413 and "2 MB at most" in too_large.json()["error"]

        def stall_and_crowd_out_another():
            """Of two under way, whichever crosses the limit is refused. On a busy machine it is the first."""
            connection, end = begin_upload(server.port, tokens["ada"], b" " * 1_500_000)
            if "2 MB at most" in ada.send_file(b" " * 2_200_000).text:
                return connection, end
            connection.close()

        stalled, end = until(stall_and_crowd_out_another)
        assert Program(server.port, tokens["ben"]).send_file(b" " * 1_500_000).status_code == 201
        before_end = datetime.now(UTC)
        stalled.send(end)
        assert stalled.getresponse().status == 201
        assert datetime.fromisoformat(ada.result(1)["received"]) > before_end

        abandoned, _ = begin_upload(server.port, tokens["cy"], b" " * 2_000_000)
        abandoned.close()
        body, content_type = form_with(b" " * 1_000_000)
        with Program(server.port, tokens["cy"]) as cy:
            chunked = until(lambda: cy.post(cy.url, iter([body]), headers={"Content-Type": content_type}))
        assert chunked.json()["attempt"] == 1


def test_one_students_many_uploads_leave_the_server_to_the_others(tmp_path):
    tokens = open_course(tmp_path)
    with Server(tmp_path, "serve") as server:
        with SiteAttempts(CourseFolder.open(tmp_path), "quiz").locked(["ada"]):  # Hers all have to wait.
            uploads = [begin_upload(server.port, tokens["ada"], b"{}") for _ in range(20)]
            for connection, end in uploads:
                connection.send(end)
            assert Program(server.port, tokens["ben"]).send_file(b"{}").status_code == 201
        assert {connection.getresponse().status for connection, _ in uploads} == {201}


def test_attempts_are_checked_on_a_cluster(tmp_path):
    token = open_course(tmp_path / "course", settings='before_due = "score"')["ada"]
    cluster = Cluster(tmp_path)
    try:
        cluster.joined(cluster.add_worker())
        with Server(tmp_path / "course", "serve", "--scheduler", cluster.address) as server:
            program = Program(server.port, token)
            program.send_file(notebook_of(tmp_path / "course"))
            assert program.result(1)["score"] == 7
            assert not psutil.Process(server.process.pid).children()
    finally:
        cluster.close()


def test_under_systemd_the_link_stays_out_of_the_journal(tmp_path):
    open_course(tmp_path)
    with open(tmp_path / "journal", "w") as journal:
        status = os.fstat(journal.fileno())
        environment = os.environ | {"JOURNAL_STREAM": f"{status.st_dev}:{status.st_ino}"}
        arguments = command("serve", "--course", tmp_path, "--no-browser", "--port", 0)
        with subprocess.Popen(arguments, stdout=journal, stderr=journal, env=environment) as server:
            said = until((tmp_path / "journal").read_text)
            server.kill()
    assert "kept out of the journal" in said and "token" not in said


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def nginx_from_the_manual(folder, public_port, site_port, path):
    """Only its ports, its files and its location differ from the manual's."""
    [config] = re.findall(r"```nginx\n(.*?)```", (REPO / "docs/deploying.md").read_text(), re.DOTALL)
    config = config.replace("listen 443", f"listen 127.0.0.1:{public_port}").replace(":8713", f":{site_port}")
    config = re.sub("/etc/ssl|/var/log/nginx", str(folder), config).replace("location /", f"location {path}/")
    places = " ".join(
        f"{kind}_temp_path {folder}/{kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"master_process off; daemon off; pid {folder}/pid; events {{}} http {{ {places} {config} }}"
    )
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=site -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [*make.split(), "-out", "grades.pem", "-keyout", "grades.key"],
        cwd=folder,
        check=True,
        capture_output=True,
    )
    with subprocess.Popen([NGINX, "-e", folder / "start.log", "-c", folder / "nginx.conf"]) as nginx:
        try:
            until(lambda: nginx.poll() or psutil.Process(nginx.pid).net_connections())
            assert nginx.poll() is None
            yield
        finally:
            nginx.terminate()


@pytest.mark.skipif(not (NGINX and shutil.which("openssl")), reason="needs nginx and openssl")
@pytest.mark.parametrize("path", ["", "/poker"])
def test_behind_nginx_as_the_manual_sets_it_up(tmp_path, path):
    root = tmp_path / "course"
    token = open_course(root)["ada"]
    public_port, site_port = free_port(), free_port()
    address = f"https://127.0.0.1:{public_port}{path}"
    with (
        open(tmp_path / "site.log", "w") as log,
        Server(root, "serve", "--url", address, port=site_port, stderr=log) as server,
        nginx_from_the_manual(tmp_path, public_port, site_port, path),
        Program(0, token, address) as ada,
    ):
        ada.verify = tmp_path / "grades.pem"
        link = next(iter(Course(root).links().values()))
        page = ada.get(link)
        assert page.url == f"{address}/my/" and "Ada Quill" in page.text
        assert all(cookie.secure for cookie in ada.cookies)

        headers = {
            "X-Proof": re.search('data-proof="(.*?)"', page.text)[1],
            "Origin": address.removesuffix(path),
        }
        files = {"file": ("quiz.ipynb", notebook_of(root) + b" " * 5_000_000)}
        assert ada.post(f"{address}/my/a/quiz/attempts", files=files, headers=headers).status_code == 200
        assert ada.result(1)["questions"]["double"]["checks"][0]["passed"]
        server.kill()
        assert ada.get(link).status_code == 502

    logs = "".join(log.read_text() for log in tmp_path.glob("*.log"))
    assert "/my/a/quiz/attempts" in logs and token not in logs
