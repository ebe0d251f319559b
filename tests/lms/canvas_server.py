"""A stand-in for Canvas on loopback, with its file store on another port. It follows Canvas's API docs."""

import email
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

TOKEN = "1234~SeCrEtToKeN"
BASE = "/api/v1/courses/7/assignments/55"
PAGE = 3


class Canvas:
    def __init__(self):
        self.assignment = {"id": 55, "course_id": 7, "name": "Quiz", "points_possible": 7}
        self.assignment |= {"due_at": "2026-09-24T23:59:00Z", "grade_group_students_individually": False}
        self.late_policy, self.upload_status, self.next_host = None, 303, None
        self.submissions, self.files, self.requests = {}, {}, []
        self.faults = []  # each is a pattern of a request, a status or "drop", and whether it is carried out
        self._servers = [HTTPServer(("127.0.0.1", 0), _Handler) for _ in range(2)]
        self.url, self.store_url = (f"http://127.0.0.1:{server.server_port}" for server in self._servers)
        for server in self._servers:
            server.canvas = self
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        for server in self._servers:
            server.shutdown()
            server.server_close()

    def enrol(self, user, name, group=None, **more):
        self.submissions[user] = {
            **{"user_id": user, "assignment_id": 55, "score": None, "entered_score": None, "excused": None},
            **{"submitted_at": None, "late": False, "submission_comments": []},
            "user": {"id": user, "sortable_name": name, "login_id": f"s{user}@x.edu", "sis_user_id": None},
            "group": {"id": group, "name": group and "Team"},
        } | more

    def hand_in(self, user, data, when="2026-09-24T12:00:00Z", name="quiz.ipynb"):
        file = self._file(name, data.encode())
        for one in self._with_group(user):
            one |= {"attachments": [file], "submitted_at": when, "late": when > self.assignment["due_at"]}

    def grade(self, user, score):
        own = self.submissions[user]
        for one in [own] if self.assignment["grade_group_students_individually"] else self._with_group(user):
            if one is own or not one["excused"]:
                deducted = 1 if self.late_policy and one["late"] else 0
                one |= {"entered_score": score, "score": score - deducted, "excused": False, "grader_id": 1}

    def grades(self):
        return {user: "EX" if one["excused"] else one["score"] for user, one in self.submissions.items()}

    def pages(self, user):
        comments = self.submissions[user]["submission_comments"]
        return [self.files[file["id"]].decode() for comment in comments for file in comment["attachments"]]

    def _with_group(self, user):
        group = self.submissions[user]["group"]["id"]
        return [s for u, s in self.submissions.items() if u == user or (group and s["group"]["id"] == group)]

    def _file(self, name, data):
        self.files[number := 1000 + len(self.files)] = data
        self.files[number, "about"] = about = {"id": number, "display_name": name, "size": len(data)}
        return about | {"url": f"{self.url}/files/{number}/download?verifier=KEY"}

    def answer_as_store(self, method, path, request, body):
        if method == "GET":
            return 200, {}, self.files[int(path[1:])]
        parts = email.message_from_bytes(f"Content-Type: {request['Content-Type']}\n\n".encode() + body)
        key, file = parts.get_payload()
        assert file.get_param("name", header="content-disposition") == "file"
        number = self._file(key.get_payload(), file.get_payload(decode=True))["id"]
        return self.upload_status, {"Location": f"{self.url}/api/v1/files/{number}"}, b""

    def answer(self, method, path, query, form):
        if path == "/api/v1/courses/7":
            return 200, {}, {"id": 7, "name": "Poker"}
        if path == "/api/v1/courses/7/late_policy" and self.late_policy:
            return 200, {}, {"late_policy": self.late_policy}
        if path == BASE:
            return 200, {}, self.assignment
        if path == f"{BASE}/submissions":
            page, everyone = int(query.get("page", [0])[0]), list(self.submissions.values())
            link = f"{self.next_host or self.url}{path}?{urlencode(query | {'page': page + 1}, doseq=True)}"
            left_out = {"user", "group", "submission_comments"} - set(query.get("include[]", []))
            rows = [{k: v for k, v in one.items() if k not in left_out} for one in everyone[page * PAGE :]]
            return 200, {"Link": f'<{link}>; rel="next"'} if rows[PAGE:] else {}, rows[:PAGE]
        if match := re.fullmatch(r"/files/(\d+)/download", path):
            return 302, {"Location": f"{self.store_url}/{match[1]}"}, b""
        if match := re.fullmatch(r"/api/v1/files/(\d+)", path):
            return 200, {}, self.files[int(match[1]), "about"]
        if method == "POST" and path.endswith("/comments/files"):
            return 200, {}, {"upload_url": f"{self.store_url}/", "upload_params": {"key": form["name"][0]}}
        if method == "PUT":
            one = self.submissions[user := int(path.rpartition("/")[2])]
            for grade in form.get("submission[posted_grade]", []):
                self.grade(user, float(grade))
            if form.get("submission[excuse]") == ["true"]:
                one |= {"excused": True, "score": None, "entered_score": None}
            if files := [self.files[int(number), "about"] for number in form.get("comment[file_ids][]", [])]:
                one["submission_comments"].append({"attachments": files})
            return 200, {}, one
        return 404, {}, {"errors": [{"message": "The specified resource does not exist."}]}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        canvas, url = self.server.canvas, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        is_store = canvas.store_url.endswith(f":{self.server.server_port}")
        canvas.requests.append(
            (is_store, line := f"{self.command} {url.path}", self.headers["Authorization"])
        )
        fault = next((fault for fault in canvas.faults if re.search(fault[0], line)), None)
        if fault:
            canvas.faults.remove(fault)
        if fault and not fault[2]:
            pass
        elif is_store:
            status, headers, data = canvas.answer_as_store(self.command, url.path, self.headers, body)
        elif self.headers["Authorization"] != f"Bearer {TOKEN}":
            status, headers, data = 401, {"WWW-Authenticate": "Bearer"}, {"errors": [{"message": "Invalid"}]}
        else:
            status, headers, data = canvas.answer(
                self.command, url.path, parse_qs(url.query), parse_qs(body.decode())
            )
        if fault and fault[1] == "drop":
            return
        if fault:
            status, headers, data = fault[1], {}, b"403 Forbidden (Rate Limit Exceeded)" * (fault[1] == 403)
        data = data if isinstance(data, bytes) else json.dumps(data).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(data)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_PUT = do_GET

    def log_message(self, *_):
        pass
