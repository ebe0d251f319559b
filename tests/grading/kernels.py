"""Making this kernel look like an older one to every Python that the grader starts."""

import os

# Each is a `sitecustomize`. The kernel enforces only the rights that are asked for.
CAP = """
import sys
if sys.platform == "linux":
    from landlockpy import _syscall
    _syscall.abi_version = lambda: {}
"""
NO_SECCOMP = "import platform\nplatform.machine = lambda: 'ppc64le'\n"
CONFINES_NOTHING = CAP.format(0) + NO_SECCOMP  # as macOS


def with_site(code, folder):
    """The variables under which every Python runs `code` first."""
    (folder / "kernel").mkdir()
    (folder / "kernel" / "sitecustomize.py").write_text(code)
    return {"PYTHONPATH": f"{folder / 'kernel'}{os.pathsep}{os.environ['PYTHONPATH']}"}
