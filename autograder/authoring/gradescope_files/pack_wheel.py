"""The zip's build backend. package/ is a wheel already, only unpacked, so pip need fetch no build tool."""

import base64
import hashlib
import zipfile
from pathlib import Path


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    package = Path("package")
    [metadata] = package.glob("*.dist-info")
    wheel_name, record = f"{metadata.stem}-py3-none-any.whl", []
    with zipfile.ZipFile(Path(wheel_directory, wheel_name), "w") as wheel:
        for path in sorted(filter(Path.is_file, package.rglob("*"))):
            name, data = path.relative_to(package).as_posix(), path.read_bytes()
            wheel.writestr(name, data)
            checksum = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
            record.append(f"{name},sha256={checksum},{len(data)}\n")
        wheel.writestr(f"{metadata.name}/RECORD", "".join(record) + f"{metadata.name}/RECORD,,\n")
    return wheel_name
