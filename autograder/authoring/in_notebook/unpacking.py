"""Writes a single file's helpers and data beside it, and never over what the student has changed."""

import base64
import contextlib
import hashlib
import importlib
import io
import json
import os
import sys
import tempfile
import zipfile
from pathlib import Path

_RECORD = ".pokergrade.files.json"  # for each assignment, a digest of each file as it was unpacked


def main(assignment: str, packages: list[str], packed: str) -> None:
    """All assignments share `packages`, so there a different file is a newer one and no clash."""
    if os.getenv("NBGRADER_EXECUTION") == "autograde":  # which has today's files in place
        return
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(packed))) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    own = {name: _digest(data) for name, data in files.items() if name.split("/")[0] not in packages}
    try:
        folder, why, apart = Path.cwd(), "", f"{assignment}-files"
        others = [theirs for name, theirs in _read_record(folder).items() if name != assignment]
        clashes = any(theirs.get(name, own[name]) != own[name] for theirs in others for name in own)
        if clashes or assignment in _read_record(folder / apart):
            folder, why = folder / apart, "Another assignment here has files of the same names."
        _unpack(folder, assignment, files)
    except OSError as error:
        folder, why = Path(tempfile.mkdtemp()), f"This folder cannot be written to ({error.strerror})."
        _unpack(folder, assignment, files)
    os.chdir(folder)
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    print(f"{why} The notebook's files are ready, in {folder}".strip())


def _unpack(folder: Path, assignment: str, files: dict[str, bytes]) -> None:
    record = _read_record(folder)
    ours = record.setdefault(assignment, {})
    kept, renewed = [], []
    for name, data in files.items():
        path, new = folder / name, _digest(data)
        old = _digest(path.read_bytes()) if path.exists() else None
        if old not in (None, new, *(known.get(name, "") for known in record.values())):
            kept.append(name)
            continue
        if old != new:
            _write(path, data)
            renewed += [name] if old else []
        ours[name] = new
    with contextlib.suppress(OSError):
        _write(folder / _RECORD, json.dumps(record).encode())
    if kept:
        print(f"Your own version was kept of: {', '.join(kept)}.")
        print("To get the hand-out's version of a file, delete yours and run this cell again.")
    if any(name.split("/")[0].removesuffix(".py") in sys.modules for name in renewed):
        print("The helpers have changed. Restart the kernel, and run this cell again.")


def _read_record(folder: Path) -> dict[str, dict[str, str]]:
    with contextlib.suppress(OSError, ValueError, AttributeError, TypeError):
        return {name: dict(known) for name, known in json.loads((folder / _RECORD).read_bytes()).items()}
    return {}


def _write(path: Path, data: bytes) -> None:
    """Half a file would later pass for the student's own."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.getpid()}.partial")
    partial.write_bytes(data)
    os.replace(partial, path)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
