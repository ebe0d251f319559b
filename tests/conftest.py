import os
import sys
from pathlib import Path

# Also for the hundreds of processes that tests start, stock nbgrader's among them.
LEFT_OUT = str(Path(__file__).with_name("left_out"))
sys.path.insert(0, LEFT_OUT)
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, (LEFT_OUT, os.getenv("PYTHONPATH"))))
os.environ["PYTHONIOENCODING"] = "utf-8"  # which a pipe on Windows would not have
