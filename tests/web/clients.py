"""The site without a browser: a client that signs in and sends forms as the pages' script does."""

import re
import time

from bs4 import BeautifulSoup

from autograder import Course
from autograder.web.app import SiteApp
from autograder.web.steps import StepRunner


def site(course, **options):
    opened = Course(course)
    return SiteApp(opened, steps=StepRunner(opened), **options)


class Visitor:
    def __init__(self, app, link):
        self.client = app.test_client()
        page = self.client.get(link, follow_redirects=True)
        self.proof = {"X-Proof": re.search('data-proof="(.*?)"', page.text)[1]}

    def get(self, path):
        return self.client.get(path, follow_redirects=True)

    def page(self, path):
        reply = self.get(path)
        assert reply.status_code == 200, reply.text[-500:]
        return BeautifulSoup(reply.text, "html.parser")

    def text(self, path):
        return " ".join(self.page(path).select_one("main, body").text.split())

    def post(self, path, fields=None, **more):
        return self.client.post(path, data=(fields or {}) | more, headers=self.proof)

    def submit(self, path, selector, changes):
        """Send a page's form as it is shown, but for `changes`."""
        form = self.page(path).select_one(selector)
        fields = {
            field["name"]: field.get("value", "") for field in form.select("input:not([type=checkbox])")
        }
        for choice in form.select("select"):
            fields[choice["name"]] = (choice.select_one("[selected]") or choice.option)["value"]
        return self.post(form["action"], fields | changes)


class Person(Visitor):
    """One of the staff."""

    def __init__(self, app, course, name, is_instructor=False):
        super().__init__(app, Course(course).markers().invite(name, "http://localhost", is_instructor))

    def finish(self, path, fields=None, **more):
        """Start a step, and wait for its end."""
        reply = self.post(path, fields, **more)
        assert reply.status_code == 200, reply.json
        while self.get(re.match("/teach/a/[^/]+/", path)[0] + "progress").json:
            time.sleep(0.02)
