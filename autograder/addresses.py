"""Addresses on the web: whose server one names, and whether a secret may be sent there."""

import ipaddress
from urllib.parse import urlsplit

_DEFAULT_PORTS = {"http": 80, "https": 443}


def origin_of(url: str) -> str:
    """Cut an address down to its scheme, host and port, spelt in one way. Raises ValueError.

    >>> origin_of("https://LMS.example.edu:443/courses/7?tab=grades")
    'https://lms.example.edu'
    """
    parts = urlsplit(url)
    host = parts.hostname or ""
    if ":" in host:
        host = f"[{host}]"
    port = "" if parts.port in (None, _DEFAULT_PORTS.get(parts.scheme)) else f":{parts.port}"
    return f"{parts.scheme}://{host}{port}"


def is_secure(url: str) -> bool:
    """Whether this is an address that nobody on the way can listen to: https, or http on this machine.

    >>> [is_secure(url) for url in ("https://lms.example.edu", "http://lms.example.edu", "http://[::1]:80")]
    [True, False, True]
    """
    try:
        parts = urlsplit(url)
        # Browsers and libraries disagree on the host of an address with a user name or a backslash.
        is_plain = parts.hostname and parts.port != 0 and not {"@", "\\"} & set(parts.netloc)
    except ValueError:
        return False
    is_on_this_machine = parts.scheme == "http" and is_loopback(parts.hostname or "")
    return bool(is_plain) and (parts.scheme == "https" or is_on_this_machine)


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
