"""Running a command that serves pages, and reading them."""

import contextlib
import re
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import requests


def first_value(attribute: str, page: requests.Response) -> str:
    return re.findall(f'{attribute}="([^"]+)"', page.text)[0]


@contextlib.contextmanager
def serving(root: Path, *command: str) -> Iterator[tuple[requests.Session, str]]:
    """Run a pokergrade command that serves pages. Once it answers, gives a client and its address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        _, port = probe.getsockname()
    address = f"http://127.0.0.1:{port}"
    options = [f"--course={root}", f"--port={port}", "--no-browser"]
    arguments = [sys.executable, "-m", "autograder", *command, *options]
    server = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        with requests.Session() as browser:
            browser.trust_env = False  # so that no proxy is used
            while server.poll() is None:
                with contextlib.suppress(requests.ConnectionError):
                    browser.get(address)
                    break
                time.sleep(0.2)
            yield browser, address
    finally:
        server.terminate()
        server.wait()
