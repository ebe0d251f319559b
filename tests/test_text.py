"""Turning bytes into text."""

import logging
import subprocess
import sys

import pytest
from bs4 import dammit

from autograder.text import decode, decode_python, decode_text, read_typed_text

TEXT = "naïve € “café”"
BYTE_ORDER_MARK = "\ufeff"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_byte_order_mark_names_the_encoding(encoding):
    decoded = decode((BYTE_ORDER_MARK + TEXT).encode(encoding))
    assert decoded.text == TEXT
    assert decoded.is_unicode and decoded.marked_as == decoded.encoding


@pytest.mark.parametrize(("encoding", "is_unicode"), [("utf-8", True), ("cp1252", False)])
def test_without_a_mark_it_is_utf8_or_else_windows_1252(encoding, is_unicode):
    decoded = decode(TEXT.encode(encoding))
    assert (decoded.text, decoded.is_unicode, decoded.marked_as) == (TEXT, is_unicode, None)


def test_line_ends_are_normalised():
    assert decode_text(b"a\r\nb\rc\n") == "a\nb\nc\n"


def test_typed_text_has_plain_spaces(tmp_path):
    (tmp_path / "course.toml").write_bytes(b"seed\xa0= 1")
    assert read_typed_text(tmp_path / "course.toml") == "seed = 1"


def test_neither_a_declaration_nor_an_installed_detector_is_asked(monkeypatch):
    monkeypatch.setattr(dammit.EncodingDetector, "find_declared_encoding", None)
    monkeypatch.setattr(dammit, "chardet_module", object())
    for byte in range(128, 256):  # Windows-1252 leaves five of these undefined
        decoded = decode(b'<?xml version="1.0" encoding="koi8-r"?>%c caf\xe9' % byte)
        assert decoded.text.endswith(" café") and not decoded.is_unicode


@pytest.mark.parametrize("data", [b"", BYTE_ORDER_MARK.encode()])
def test_nothing_is_logged_about_an_empty_file(data, caplog):
    with caplog.at_level(logging.DEBUG):
        assert decode_text(data) == ""
    assert not caplog.records


def test_beautiful_soup_is_imported_only_when_needed():
    program = "import sys, autograder.text; assert 'bs4' not in sys.modules"
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize(
    ("data", "source"),
    [
        ((BYTE_ORDER_MARK + "import a\r\n").encode(), "import a\n"),
        ("# coding: koi8-r\nя = 1".encode("koi8-r"), "# coding: koi8-r\nя = 1"),
        (b"import a  # caf\xe9", "import a  # café"),
        (b"# coding: unknown\nimport a", "# coding: unknown\nimport a"),
    ],
    ids=["byte-order mark", "coding line", "stray byte in a comment", "unknown coding"],
)
def test_python_source(data, source):
    assert decode_python(data) == source
