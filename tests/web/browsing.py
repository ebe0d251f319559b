"""The real command as a server, and what a person does in a browser."""

import os
import subprocess

from tests.support import command


class Server:
    def __init__(self, course, *arguments, env=None, port=0, stderr=None):
        self.course, self.port, self._stderr = course, port, stderr
        self._arguments, self._env = arguments or ("mark", "quiz"), os.environ | (env or {})
        self.start()

    def start(self):
        options = ("--course", self.course, "--by", "ana", "--no-browser", "--port", self.port)
        self.process = subprocess.Popen(
            command(*self._arguments, *options),
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            text=True,
            env=self._env,
        )
        self.link = self.process.stdout.readline().split()[-1]
        self.port = self.port or int(self.link.split(":")[2].split("/")[0])

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.kill()


def press(page, *keys):
    """The last key leads to another page."""
    for key in keys[:-1]:
        page.keyboard.press(key)
    with page.expect_navigation():
        page.keyboard.press(keys[-1])


def refusal(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return page.locator("#status.bad").inner_text()


def asked(page, *keys):
    """The keys bring up a question, which is returned."""
    for key in keys:
        page.keyboard.press(key)
    return page.locator("dialog[open] p").inner_text()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def push(page, name, within=None):
    """Press a button, by keyboard, that leads to another page or reloads this one."""
    button(within or page, name).first.focus()
    press(page, "Enter")


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.focus()
    press(page, "Enter")
    return page


def open_answer(page, student, question="why"):
    for name in ("quiz", question, student):
        follow(page, name)
    return page


def unlabelled(page):
    """The controls that a screen reader could not name."""
    return page.evaluate(
        """() => {
            const fields = "input:not([type=hidden]), select, textarea, progress";
            const hasName = (one) =>
                one.ariaLabel || (one.matches(fields) ? one.labels.length : one.textContent);
            const controls = [...document.querySelectorAll(`:is(header, main) :is(a, button, ${fields})`)];
            return controls.filter((one) => !hasName(one)).map((one) => one.outerHTML);
        }"""
    )
