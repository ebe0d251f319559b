import re
import shutil
import subprocess
import sys
from pathlib import Path

import poker_helpers

PACKAGE = Path(poker_helpers.__file__).parent
MANUAL = Path(__file__).parents[2] / "docs" / "poker-helpers.md"

USE_A_COPY = """
import sys
sys.modules.update(dict.fromkeys(["poker_helpers", "autograder", "matplotlib", "IPython", "pandas"]))
import copied
print(copied.show("As Kd"), copied.simulate_odds("As Ks", board="Qs Js Ts").win)
assert "<script>" in copied.play_kuhn()._repr_html_()
try:
    copied.plot_convergence([0, 1])
except ImportError as error:
    print(error)
"""


def test_a_copy_needs_only_numpy(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "copied")
    run = subprocess.run([sys.executable, "-c", USE_A_COPY], cwd=tmp_path, capture_output=True, text=True)
    assert run.stdout.startswith("As Kd 1.0\nCharts need matplotlib"), run.stderr


def test_no_graded_count_is_given_away():
    for file in [*PACKAGE.rglob("*.py"), MANUAL]:
        text = re.sub(r"(?<=\d)[,_](?=\d{3})", "", file.read_text(encoding="utf-8"))
        assert not re.findall(r"\b(?:36|624|1098240|1302540|109824)\b", text), file


def test_the_manual_covers_every_public_name():
    manual = MANUAL.read_text(encoding="utf-8")
    assert [name for name in poker_helpers.__all__ if f"`{name}" not in manual] == []
