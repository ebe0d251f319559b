"""A stand-in for Canvas on loopback, with its file store on another port.

It follows Canvas's API docs and source, above all where they surprise: a teacher's `due_at` is the latest of
all overrides, a submission's `group` is only a stamp, and a grade spreads to the group's present members.
"""

import email
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

TOKEN = "1234~SeCrEtToKeN"
COURSE = "/api/v1/courses/7"
BASE = f"{COURSE}/assignments/55"
GROUP_SET = 3
PAGE = 3
_UNAUTHORIZED = 401, {}, {"status": "unauthorized", "errors": [{"message": "user not authorized"}]}
_OPTIONAL = {"user", "group", "submission_comments", "submission_history"}


class Canvas:
    def __init__(self):
        self.assignment = {"id": 55, "course_id": 7, "name": "Quiz", "points_possible": 7}
        self.assignment |= {"due_at": "2026-09-24T23:59:00Z", "grading_type": "points"}
        self.assignment |= {"group_category_id": None, "grade_group_students_individually": False}
        self.assignment |= {"moderated_grading": False, "grades_published": True}
        self.overrides = {}  # by user: their own due date, or None for no date at all
        self.group_of = {}  # by user, as it is now
        self.scheme = {}  # by a grade's name: the share of the points that it stands for
        self.test_students, self.inactive = set(), set()
        self.is_old = False  # it then knows no `prefer_points_over_scheme`, and misplaces a group's comment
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

    # What people do in Canvas.

    def enrol(self, user, name, group=None, **more):
        self.submissions[user] = {
            **{"user_id": user, "assignment_id": 55, "score": None, "entered_score": None, "excused": None},
            **{"attempt": None, "submitted_at": None, "submission_comments": [], "submission_history": []},
            "user": {"id": user, "sortable_name": name, "login_id": f"s{user}@x.edu", "sis_user_id": None},
            "group": {"id": None, "name": None},
        } | more
        if group:
            self.assignment["group_category_id"] = GROUP_SET
            self.group_of[user] = group

    def hand_in(self, user, data, when="2026-09-24T12:00:00Z", name="quiz.ipynb"):
        file = self._file(name, data.encode())
        for one in self._with_group(user):
            attempt = {"attempt": (one["attempt"] or 0) + 1, "attachments": [file], "submitted_at": when}
            one |= attempt
            one["submission_history"].append(attempt)
            self._stamp(one)

    def grade(self, user, score):
        """Returns the submissions that it reached."""
        own = self.submissions[user]
        sharing = [own] if self.assignment["grade_group_students_individually"] else self._with_group(user)
        reached = [one for one in sharing if one is own or not one["excused"]]
        for one in reached:
            deducted = 1 if self.late_policy and self._is_late(one["user_id"], one) else 0
            one |= {"entered_score": score, "score": score - deducted, "excused": False, "grader_id": 1}
            self._stamp(one)
        return reached

    # What they see there.

    def grades(self):
        return {user: "EX" if one["excused"] else one["score"] for user, one in self.submissions.items()}

    def pages(self, user, attempt=None):
        """The files of the comments under that attempt, or under any."""
        comments = self.submissions[user]["submission_comments"]
        shown = [comment for comment in comments if attempt in (None, comment["attempt"] or 1)]
        return [self.files[file["id"]].decode() for comment in shown for file in comment["attachments"]]

    # Its rules.

    def _with_group(self, user):
        group = self.group_of.get(user)
        members = [one for one in self.group_of if self.group_of[one] == group] if group else [user]
        return [self.submissions[member] for member in sorted(members)]

    def _stamp(self, submission):
        group = self.group_of.get(submission["user_id"])
        submission["group"] = {"id": group, "name": group and "Team"}

    def _due_for(self, user):
        return self.overrides.get(user, self.assignment["due_at"])

    def _due_for_teachers(self):
        dates = [self.assignment["due_at"], *self.overrides.values()]
        return None if None in dates else max(dates)

    def _is_late(self, user, attempt):
        due, when = self._due_for(user), attempt["submitted_at"]
        return bool(due and when and when > due)

    def _score_for(self, posted, prefers_points):
        has_scheme = self.assignment["grading_type"] in ("letter_grade", "gpa_scale")
        if has_scheme and posted in self.scheme and (self.is_old or not prefers_points):
            return round(self.scheme[posted] * self.assignment["points_possible"], 2)
        return float(posted)

    def _file(self, name, data):
        self.files[number := 1000 + len(self.files)] = data
        self.files[number, "about"] = about = {"id": number, "display_name": name, "size": len(data)}
        return about | {"url": f"{self.url}/files/{number}/download?verifier=KEY"}

    # Its answers: a status, headers and a body.

    def answer_as_store(self, method, path, request, body):
        if method == "GET":
            return 200, {}, self.files[int(path[1:])]
        parts = email.message_from_bytes(f"Content-Type: {request['Content-Type']}\n\n".encode() + body)
        key, file = parts.get_payload()
        assert file.get_param("name", header="content-disposition") == "file"
        number = self._file(key.get_payload(), file.get_payload(decode=True))["id"]
        return self.upload_status, {"Location": f"{self.url}/api/v1/files/{number}"}, b""

    def answer(self, method, path, query, form):
        if path == COURSE:
            return 200, {}, {"id": 7, "name": "Poker"}
        if path == f"{COURSE}/late_policy" and self.late_policy:
            return 200, {}, {"late_policy": self.late_policy}
        if path == f"{COURSE}/users":
            wants_test_students = query.get("enrollment_type[]") == ["student_view"]
            users = [one for one in self.submissions if (one in self.test_students) == wants_test_students]
            return self._page(path, query, [self.submissions[user]["user"] for user in users])
        if path == BASE:
            if query.get("override_assignment_dates") == ["false"]:
                return 200, {}, self.assignment
            return 200, {}, self.assignment | {"due_at": self._due_for_teachers()}
        if path == f"{BASE}/submissions":
            listed = [one for user, one in sorted(self.submissions.items()) if user not in self.inactive]
            return self._page(path, query, [self._shown(one, query.get("include[]", [])) for one in listed])
        if path == f"/api/v1/group_categories/{GROUP_SET}/groups":
            groups = sorted(set(self.group_of.values()))
            return self._page(path, query, [{"id": group, "name": "Team"} for group in groups])
        if match := re.fullmatch(r"/api/v1/groups/(\d+)/users", path):
            members = [user for user, group in self.group_of.items() if group == int(match[1])]
            return self._page(path, query, [self.submissions[user]["user"] for user in members])
        if match := re.fullmatch(r"/files/(\d+)/download", path):
            return 302, {"Location": f"{self.store_url}/{match[1]}"}, b""
        if match := re.fullmatch(r"/api/v1/files/(\d+)", path):
            return 200, {}, self.files[int(match[1]), "about"]
        if method == "POST" and path.endswith("/comments/files"):
            return 200, {}, {"upload_url": f"{self.store_url}/", "upload_params": {"key": form["name"][0]}}
        if method == "PUT":
            return self._update(int(path.rpartition("/")[2]), form)
        return 404, {}, {"errors": [{"message": "The specified resource does not exist."}]}

    def _page(self, path, query, rows):
        page = int(query.get("page", [0])[0])
        link = f"{self.next_host or self.url}{path}?{urlencode(query | {'page': page + 1}, doseq=True)}"
        rows = rows[page * PAGE :]
        return 200, {"Link": f'<{link}>; rel="next"'} if rows[PAGE:] else {}, rows[:PAGE]

    def _shown(self, submission, included=()):
        user = submission["user_id"]

        def dated(attempt):
            return attempt | {"cached_due_date": self._due_for(user), "late": self._is_late(user, attempt)}

        history = submission["submission_history"] or [{"attempt": None, "submitted_at": None}]
        shown = dated(submission) | {"submission_history": list(map(dated, history))}
        return {key: value for key, value in shown.items() if key in included or key not in _OPTIONAL}

    def _update(self, user, form):
        reached = [self.submissions[user]]
        for posted in form.get("submission[posted_grade]", []):
            if self.assignment["moderated_grading"] and not self.assignment["grades_published"]:
                return _UNAUTHORIZED
            score = self._score_for(posted, form.get("prefer_points_over_scheme") == ["true"])
            reached = self.grade(user, score)
        subject = reached[0] if self.is_old else self.submissions[user]
        if form.get("submission[excuse]") == ["true"]:
            subject |= {"excused": True, "score": None, "entered_score": None}
        if files := [self.files[int(number), "about"] for number in form.get("comment[file_ids][]", [])]:
            attempt = int(form["comment[attempt]"][0]) if "comment[attempt]" in form else None
            if (attempt or 0) > (subject["attempt"] or 0):
                return 400, {}, {"errors": {"attempt": [{"message": "larger than the number of attempts"}]}}
            subject["submission_comments"].append({"attachments": files, "attempt": attempt})
            self._stamp(subject)
        return 200, {}, self._shown(subject) | {"all_submissions": list(map(self._shown, reached))}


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
