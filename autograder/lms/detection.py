"""Finding out which system a download came from."""

from autograder.lms import systems
from autograder.lms.archives import Entry
from autograder.lms.downloads import Download, KnownNames, without_top_folder
from autograder.lms.generic_folder import read_generic_folder


def read_download(entries: list[Entry], known: KnownNames) -> Download:
    """Have the first adapter that knows these names sort them. If none does, they are a plain folder.

    Unpacking a download and packing it again adds folders around it, so each level below those is tried too.
    """
    adapters = sorted(systems.all_adapters(), key=lambda adapter: adapter.detection_order)
    level: list[Entry] | None = entries
    while level:
        for adapter in adapters:
            download = adapter.read_download(level, known)
            if download:
                return download
        level = without_top_folder(level)
    return read_generic_folder(entries, known)
