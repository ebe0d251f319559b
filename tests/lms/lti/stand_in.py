"""An LMS on loopback that can be made to misbehave, and a course that is connected to it.

tests/web/test_lti.py has a platform that is not ours. This one is for what that one never does, and for
dynamic registration, which it lacks.
"""

import functools
import io
import logging
import re
import threading
import time
from urllib.parse import parse_qsl, urlsplit

import jwt
from bs4 import BeautifulSoup
from cryptography.hazmat.primitives.asymmetric import rsa
from flask import Flask, abort, jsonify, redirect, request
from werkzeug.serving import make_server

from autograder.web.context import BODY_ENDED
from tests.handin.term import PAGE, Term, notebook_of
from tests.web.clients import Visitor

CORE = "https://purl.imsglobal.org/spec/lti/claim/"
GRADES = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
CLASS_LIST = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
DEEP = "https://purl.imsglobal.org/spec/lti-dl/claim/"
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/"
VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2/"
LEARNER, INSTRUCTOR = f"{VOCABULARY}membership#Learner", f"{VOCABULARY}membership#Instructor"

logging.getLogger("werkzeug").setLevel(logging.ERROR)


@functools.cache
def key_named(name):
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def user(sub, name="", email="", number="", roles=(LEARNER,)):
    """A person, as a class list has them."""
    return {
        "user_id": sub,
        "name": name,
        "email": email,
        "lis_person_sourcedid": number,
        "roles": list(roles),
    }


ADA = user("u-ada", "Ada Quill", "ada@example.edu")
BEN = user("u-ben", "Ben Okafor", "ben@example.edu")
TESS = user("u-tess", "Tess Marlow", "tess@example.edu", roles=[INSTRUCTOR])


class Served:
    """A Flask application on a free port, which keeps each request's path and `Authorization`."""

    def __init__(self):
        self.app = Flask(__name__)
        self.requests = []
        self.app.before_request(
            lambda: self.requests.append((request.path, request.headers.get("Authorization")))
        )
        self._server = make_server("127.0.0.1", 0, self.app, threaded=True)
        self.url = f"http://127.0.0.1:{self._server.port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()


class Platform(Served):
    def __init__(self):
        super().__init__()
        self.key_name = "first"
        self.tool_keys = None  # a function that fetches them
        self.audience = f"{self.url}/token"
        self.members = None  # None offers no class list
        self.scopes = ["lineitem", "result.readonly", "score"]
        self.columns = {"1": {"label": "Homework", "scoreMaximum": 10}}
        self.gradebook = {}  # by column and user, out of the column's maximum
        self.overridden = set()  # users whose grade no post changes
        self.highest_share = 1  # to which it cuts a score
        self.posts = []
        self.faults = {}  # by user: a status, "lost" for a reply that never arrives, or an address to go to
        self.next_page = ""  # of the class list, in place of the true one
        self.registered = []
        self.description = {
            "issuer": self.url,
            "authorization_endpoint": f"{self.url}/auth",
            "token_endpoint": f"{self.url}/token",
            "jwks_uri": f"{self.url}/keys",
            "registration_endpoint": f"{self.url}/registrations",
            "https://purl.imsglobal.org/spec/lti-platform-configuration": {},
        }
        self.app.get("/keys")(self.keys)
        self.app.post("/token")(self.token)
        self.app.get("/members")(self.class_list)
        self.app.route("/columns", methods=["GET", "POST"])(self.all_columns)
        self.app.get("/columns/<number>")(self.column)
        self.app.get("/columns/<number>/results")(self.results)
        self.app.post("/columns/<number>/scores")(self.score)
        self.app.get("/description")(self.describe)
        self.app.post("/registrations")(self.register)

    @property
    def settings(self):
        urls = {f"{name}_url": f"{self.url}/{name}" for name in ("auth", "token", "keys")}
        return {"issuer": self.url, "client_id": "tool", "deployment_ids": ["d1"], "context_id": "c1", **urls}

    def claims(self, person, link="link-1", assignment="quiz", column="1"):
        grades = {"scope": [SCOPE + scope for scope in self.scopes], "lineitems": f"{self.url}/columns?t=7"}
        if column:
            grades["lineitem"] = f"{self.url}/columns/{column}?t=7"
        now = int(time.time())
        return {
            "iss": self.url,
            "aud": "tool",
            "iat": now,
            "exp": now + 60,
            "sub": person["user_id"],
            "name": person["name"],
            "email": person["email"],
            f"{CORE}lis": {"person_sourcedid": person["lis_person_sourcedid"]},
            f"{CORE}roles": person["roles"],
            f"{CORE}version": "1.3.0",
            f"{CORE}message_type": "LtiResourceLinkRequest",
            f"{CORE}deployment_id": "d1",
            f"{CORE}context": {"id": "c1", "title": "Poker 101"},
            f"{CORE}resource_link": {"id": link},
            f"{CORE}custom": {"assignment": assignment},
            GRADES: grades,
            CLASS_LIST: {"context_memberships_url": f"{self.url}/members"}
            if self.members is not None
            else None,
        }

    def sign(self, claims):
        return jwt.encode(claims, key_named(self.key_name), "RS256", {"kid": self.key_name})

    def read(self, token, audience):
        """Check a token of the tool's against the keys that it shows now."""
        key = jwt.PyJWKSet.from_dict(self.tool_keys())[jwt.get_unverified_header(token)["kid"]]
        return jwt.decode(token, key, ["RS256"], audience=audience, issuer="tool")

    def keys(self):
        public = jwt.algorithms.RSAAlgorithm.to_jwk(key_named(self.key_name).public_key(), as_dict=True)
        return {"keys": [public | {"kid": self.key_name, "alg": "RS256"}]}

    def token(self):
        try:
            self.read(request.form["client_assertion"], self.audience)
        except (jwt.PyJWTError, KeyError):
            return {"error": "invalid_client"}, 401
        return {"access_token": "secret:" + request.form["scope"].replace(" ", ","), "expires_in": 3600}

    def require(self, scope):
        if not any(one.endswith(scope) for one in request.headers.get("Authorization", "").split(",")):
            abort(403)

    def paged(self, items, wrap=lambda items: items, next_page=""):
        start = int(request.args.get("from", 0))
        response = jsonify(wrap(items[start : start + 2]))
        if items[start + 2 :]:
            response.headers["Link"] = f'<{next_page or request.base_url}?from={start + 2}>; rel="next"'
        return response

    def class_list(self):
        self.require("contextmembership.readonly")
        if self.members is None:
            abort(403)
        return self.paged(self.members, lambda page: {"members": page}, self.next_page)

    def all_columns(self):
        self.require("lineitem")
        if request.method == "GET":
            return self.paged([self.column(number) for number in self.columns])
        number = str(len(self.columns) + 10)
        self.columns[number] = request.get_json(force=True)
        return self.column(number)

    def column(self, number):
        if number not in self.columns:
            abort(404)
        return self.columns[number] | {"id": f"{self.url}/columns/{number}?t=7"}

    def results(self, number):
        self.require("result.readonly")
        maximum = self.columns[number]["scoreMaximum"]
        cells = [(who, points) for (column, who), points in self.gradebook.items() if column == number]
        return self.paged(
            [{"userId": who, "resultScore": one, "resultMaximum": maximum} for who, one in cells]
        )

    def score(self, number):
        self.require("score")
        score = request.get_json(force=True)
        who = score["userId"]
        fault = self.faults.get(who)
        if isinstance(fault, int):
            return {"error": f"Not for {request.headers['Authorization']}"}, fault
        if fault and fault != "lost":
            return redirect(fault, 307)
        self.posts.append(score)
        if who not in self.overridden:
            share = min(self.highest_share, score["scoreGiven"] / score["scoreMaximum"])
            self.gradebook[number, who] = round(share * self.columns[number]["scoreMaximum"], 2)
        return "", 502 if fault else 204

    def describe(self):
        self.require("Bearer once")
        return self.description

    def register(self):
        self.require("Bearer once")
        self.registered.append(request.json)
        return {"client_id": "tool", TOOL: {"deployment_id": 1}}


class Browser(Visitor):
    """Someone who comes from the LMS. `reply` is what their last launch ended at."""

    def __init__(self, term):
        self._term = term
        self.client = term.app.test_client()

    def log_in(self, is_framed=False, **fields):
        """Returns what the site has sent to the LMS's `auth_url`."""
        fields = {"iss": self._term.platform.url, "login_hint": "someone", "lti_message_hint": "x"} | fields
        headers = {"Sec-Fetch-Dest": "iframe" if is_framed else "document"}
        self.reply = self.client.post("/lti/login", data=fields, headers=headers)
        return dict(parse_qsl(urlsplit(self.reply.location or "").query))

    def send(self, state, token):
        self.reply = self.client.post(
            "/lti/launch", data={"state": state, "id_token": token}, follow_redirects=True
        )
        proof = re.search('data-proof="(.*?)"', self.reply.text)
        self.proof = {"X-Proof": proof[1]}
        return self

    def launch(self, claims, is_framed=False):
        """A claim that is None is left out."""
        login = self.log_in(is_framed)
        claims = {
            name: value for name, value in ({"nonce": login["nonce"]} | claims).items() if value is not None
        }
        return self.send(login["state"], self._term.platform.sign(claims))

    @property
    def shown(self):
        return " ".join(BeautifulSoup(self.reply.text, "html.parser").body.text.split())

    @property
    def refusal(self):
        assert self.reply.status_code == 403 and self.get("/").status_code == 403
        return self.shown

    @property
    def place(self):
        assert self.reply.status_code == 200, self.shown
        return self.reply.request.path

    def hand_in(self, when=None, **changes):
        file = io.BytesIO(notebook_of(self._term.root, **changes)), "quiz.ipynb"
        reply = self.client.post(
            f"{PAGE}attempts", data={"file": file}, headers=self.proof, environ_overrides={BODY_ENDED: when}
        )
        assert reply.status_code == 200, reply.json
        return self


def asking_for_link(term, return_url=None):
    """The claims that make a launch one for deep linking."""
    settings = {
        "deep_link_return_url": return_url or f"{term.platform.url}/back",
        "accept_types": ["ltiResourceLink"],
        "accept_presentation_document_targets": ["iframe", "window"],
        "data": "opaque",
    }
    kind = {f"{CORE}message_type": "LtiDeepLinkingRequest", f"{CORE}resource_link": None}
    return kind | {f"{DEEP}deep_linking_settings": settings}


class ConnectedTerm(Term):
    """Ada, Ben and Cy have links, from a roster that has no email address for Cy."""

    def __init__(self, root, platform):
        super().__init__(root)
        self.platform = platform
        platform.tool_keys = lambda: self.app.test_client().get("/lti/keys").json
        self.configure(**platform.settings)
        self.ana = self.instructor()

    def configure(self, **settings):
        self.course.configure({("lti", name): value for name, value in settings.items()})

    def forget_roster(self):
        (self.root / ".pokergrade-students.json").unlink()

    def launch(self, person, changes=None, is_framed=False, **link):
        return Browser(self).launch(self.platform.claims(person, **link) | (changes or {}), is_framed)

    def pick(self, assignment, column):
        """Make a link and its column by deep linking. Returns the claims that its launches have."""
        page = BeautifulSoup(self.launch(TESS, asking_for_link(self)).reply.text, "html.parser")
        token = page.find("button", string=f"Link to {assignment}").parent.input["value"]
        [link] = self.platform.read(token, audience=self.platform.url)[f"{DEEP}content_items"]
        self.platform.columns[column] = link["lineItem"]
        return {f"{CORE}custom": link["custom"]}

    @property
    def matches(self):
        """Each matched user's site id."""
        return {user: student.id for user, student in self.course.lti_setup().students().matched.items()}

    @property
    def doubts(self):
        """The keys of those whom each user in doubt is likely to be."""
        doubts = self.course.lti_setup().students().doubts
        return {doubt.member.id: [known.key for known in likely] for doubt, likely in doubts}

    def act(self, action, **fields):
        """Press a button on the instructor's page, and say yes."""
        reply = self.ana.post(f"/teach/lms/{action}", fields, confirmed=action)
        assert reply.status_code == 200, reply.json
        return reply.json["said"]
