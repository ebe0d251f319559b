"""The zip's build backend, which pip calls. package/ is a wheel already, only unpacked."""

import subprocess
import sys
from pathlib import Path


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    """Pack package/ into a wheel in `wheel_directory`, and return that file's name, as PEP 517 asks."""
    subprocess.run([sys.executable, "-m", "wheel", "pack", "package", "-d", wheel_directory], check=True)
    [dist_info] = Path("package").glob("*.dist-info")
    return f"{dist_info.stem}-py3-none-any.whl"
