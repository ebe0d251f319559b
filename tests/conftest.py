import gc
import os
import sys
from pathlib import Path

import pytest

# Also for the hundreds of processes that tests start, stock nbgrader's among them.
LEFT_OUT = str(Path(__file__).with_name("left_out"))
sys.path.insert(0, LEFT_OUT)
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (LEFT_OUT, os.getenv("PYTHONPATH"))))
os.environ["PYTHONIOENCODING"] = "utf-8"  # which a pipe on Windows would not have
# Idle threads of numerical libraries spin, on a core that another worker needs.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
gc.set_threshold(50_000)  # as the command line does

# How many checkers run is no part of what these test. The rest, such as most of tests/grading, have several.
ONE_CHECKER = (
    "tests/api/test_odd_courses.py",
    "tests/api/test_options.py",
    "tests/api/test_review.py",
    "tests/authoring/",
    "tests/checker/",
    "tests/grading/test_cache.py",
    "tests/grading/test_evident_reasons.py",
    "tests/grading/test_unsolved.py",
    "tests/handin/",
    "tests/intake/",
    "tests/kinds/",
    "tests/lms/",
    "tests/marking/",
    "tests/rpc/",
    "tests/store/",
    "tests/test_manual.py",
    "tests/texts/",
    "tests/upkeep/",
    "tests/views/",
    "tests/web/",
)
SEVERAL_CHECKERS = (
    "tests/authoring/test_poker_banks.py",
    "tests/authoring/test_watch.py",
    "tests/intake/test_damage_end_to_end.py",
)


@pytest.fixture(scope="module", autouse=True)
def checkers(request):
    """A command starts a checker for each core, and that often takes longer than all of a test's jobs."""
    file = request.node.nodeid
    with pytest.MonkeyPatch.context() as patch:
        if file.startswith(ONE_CHECKER) and file not in SEVERAL_CHECKERS:
            patch.setenv("POKERGRADE_CORES", "1")
        yield


def pytest_collection_modifyitems(items):
    """Files with a slow test go first, so that no worker is left alone with a long one at the end."""
    slow_files = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: item.path not in slow_files)


def pytest_collection_finish():
    gc.freeze()  # the tests and what they import live on, so the collector need not go over them
