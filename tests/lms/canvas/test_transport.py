"""Which requests are sent again, and after how long."""

import time
from types import SimpleNamespace

import pytest
import requests
import urllib3.util.retry

from autograder.lms.canvas.api.transport import Transport
from tests.lms.canvas.server import COURSE, TOKEN, Canvas


@pytest.mark.parametrize(
    ("method", "faults", "waits", "outcome"),
    [
        ("GET", [429, 403, 502], [0.5, 1, 2], 200),
        ("GET", ["drop"] * 4, [0.5, 1, 2], "ConnectionError"),
        ("GET", [429, 429, 429, 500], [0.5, 1, 2], 500),
        ("PUT", [403] * 8, [0.5, 1, 2, 4, 8, 16, 32], 403),
        ("PUT", [429, 500], [0.5], 500),
        ("PUT", ["drop"], [], "ConnectionError"),
        ("POST", [503], [], 503),
    ],
)
def test_only_reads_and_throttled_requests_are_repeated(monkeypatch, method, faults, waits, outcome):
    waited = []
    monkeypatch.setattr(urllib3.util.retry, "time", SimpleNamespace(sleep=waited.append, time=time.time))
    canvas = Canvas()
    canvas.faults = [(method, fault, False) for fault in faults]
    try:
        with requests.Session() as session:
            session.trust_env = False
            session.mount("http://", Transport(canvas.url, TOKEN))
            result = session.request(method, canvas.url + COURSE).status_code
    except requests.RequestException as error:
        result = type(error).__name__
    finally:
        canvas.close()
    assert (result, waited, len(canvas.requests)) == (outcome, waits, len(waits) + 1)
