"""The student's shell beside a real kernel: the same cells must print the same, and fail alike."""

import os
import sys
from textwrap import dedent

import nbformat
import pytest
from nbclient import NotebookClient

from autograder.checker.job import Job
from autograder.model import Cell, Role, Submission
from tests.checker.cases import parts_of, result_of, trials_of
from tests.support import answer, checks, given, save_notebook, venv_environment

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the pools and programs are Linux's")

CELLS = {
    "every_magic": """
        magics = get_ipython().magics_manager.lsmagic()
        print(*sorted(magics["line"]), *sorted(magics["cell"]))""",
    "result": "6 * 7",
    "comment": "# Only a thought",
    "quiet_result": "1 + 1;",
    "history": "print(In[1:4], Out, _, _i, _4, get_ipython().execution_count)",
    "history_magic": "%history -n 1-5",
    "rerun": "%rerun 4\n%macro -q again 4",
    "directories": """
        import os
        os.makedirs("data", exist_ok=True)
        %cd -q data
        %bookmark here
        open("local.py", "w").write("x = 5")
        import local
        %cd -q ..
        print(local.x, os.path.basename(_dh[1]))""",
    "store": "kept = 3\n%store kept\ndel kept\n%store -r kept\nprint(kept)",
    "autosave": "%autosave 60",
    "autoreload": "%load_ext autoreload\n%autoreload 0",
    "programs": "lines = !echo one\n%env COLOUR=red\nprint(lines)",
    "capture": "%%capture caught\nprint('hidden')\ncaptured = 1",
    "captured": "print(caught.stdout, captured)",
    "input": """
        import getpass
        for ask in (input, getpass.getpass):
            try:
                ask("Name? ")
            except Exception as error:
                print(type(error).__mro__)""",
    "graded": "print(os.environ['NBGRADER_EXECUTION'], bool(getpass.getuser()))",
    "is_notebook": """
        import sys
        shell = get_ipython()
        print(type(shell).__name__, "IPKernelApp" in shell.config, hasattr(shell, "kernel"))
        print("ipykernel" in sys.modules, __name__)""",
    "task": "import asyncio\ntask = asyncio.create_task(asyncio.sleep(0, 'done'))",
    "await": "print(await task)",
    "future": "from __future__ import annotations\ndef typed(x: Nowhere): pass\nprint(typed.__annotations__)",
    "error": "print('before')\n1 / 0\nprint('after')",
    "pools": """
        import multiprocessing as mp
        from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
        from multiprocessing.pool import ThreadPool
        def square(x):
            return x * x
        for kind in (mp.Pool, ThreadPool, ProcessPoolExecutor, ThreadPoolExecutor):
            with kind() as pool:
                print(list(pool.map(square, [1, 2, 3])))""",
    "spawned_pool": """
        with mp.get_context("spawn").Pool(1) as pool:
            print(pool.map(abs, [-1]))""",
    "shared_values": """
        from multiprocessing.shared_memory import SharedMemory
        count, block = mp.Value("i"), SharedMemory(create=True, size=1)
        def add():
            for _ in range(2000):
                with count.get_lock():
                    count.value += 1
            (again := SharedMemory(block.name)).buf[0] = 9
        children = [mp.Process(target=add) for _ in range(3)]
        [child.start() for child in children], [child.join() for child in children]
        print(count.value, block.buf[0])
        block.unlink()""",
    "children_draw_apart": """
        import random
        draws = mp.Queue()
        for _ in range(3):
            mp.Process(target=lambda: draws.put((random.random(), random.Random().random()))).start()
        print(len({number for _ in range(3) for number in draws.get()}))""",
    "pasted_prompt": "In [1]: print('pasted')",
    "launcher": "print('ipykernel' in sys.argv[0])",
    "wide_table": "import pandas as pd\nprint(pd.DataFrame([range(10**6, 10**6 + 15)]))",
    "captured_html": """
        from IPython.display import HTML
        from IPython.utils.capture import capture_output
        with capture_output() as seen:
            display(HTML("<b>x</b>"))
        print(seen.outputs[0].data)""",
    "vector_figure": """
        %config InlineBackend.figure_formats = ["svg"]
        import matplotlib.pyplot as plt
        plt.plot([1, 2]);""",
    "many_files": "print(len([open(os.devnull) for _ in range(400)]))",
    "n_jobs": """
        from joblib import Parallel, delayed
        print(Parallel(n_jobs=-1)(delayed(lambda x: 2 * x)(n) for n in range(3)))""",
    "own_memory": "import psutil\nprint(psutil.Process().memory_info().rss > 0)",
}
SOURCES = [dedent(source).strip() for source in CELLS.values()]
FIRST = [answer("f", "f = 1"), checks("test_f", 1, visible="assert f == 1")]


def shown(outputs):
    printed = "".join(output["text"] for output in outputs if output.get("name") == "stdout")
    return printed.split(), [output["ename"] for output in outputs if output["output_type"] == "error"]


@pytest.fixture(scope="module")
def ours(tmp_path_factory):
    with trials_of(tmp_path_factory.mktemp("shell"), FIRST) as trials:
        first = trials.job().submission.notebooks["quiz"]
        cells = (*first, *(Cell(Role.OWN, "code", source) for source in SOURCES))
        outputs = trials.run({0: Job(trials.job().plan, Submission({"quiz": cells}), 0)})[0].outputs["quiz"]
    return [cell.source for cell in cells], dict(zip(CELLS, outputs[len(first) :], strict=True))


@pytest.fixture(scope="module")
def real(ours, tmp_path_factory):
    folder = str(tmp_path_factory.mktemp("kernel"))
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, ours[0])))
    environment = venv_environment() | {"NBGRADER_EXECUTION": "autograde", "IPYTHONDIR": folder}
    NotebookClient(notebook, allow_errors=True).execute(cwd=folder, env=environment)
    return dict(zip(CELLS, (cell.outputs for cell in notebook.cells[len(FIRST) :]), strict=True))


@pytest.mark.parametrize("name", CELLS)
def test_a_cell_does_what_it_does_in_a_kernel(ours, real, name):
    assert shown(ours[1][name]) == shown(real[name])
    assert bool(shown(real[name])[1]) == (name == "error")


def test_a_marker_sees_a_figure_in_whatever_format_was_asked_for(ours):
    assert ["image/png" in output["data"] for output in ours[1]["vector_figure"]] == [True]


def test_a_notebook_can_run_another_and_a_test_can_read_it_without_its_hidden_part(tmp_path):
    reads = """
        import nbformat
        cells = nbformat.read("quiz.ipynb", 4).cells
        assert cells[1].metadata.nbgrader.grade_id == "g" and "# why" in cells[1].source"""
    save_notebook(tmp_path / "source/quiz/first.ipynb", FIRST)
    cells = [
        # As tests/left_out does, which the sandbox hides.
        given("quick", "import sys\nsys.modules['rfc3987_syntax'] = None"),
        answer("g", "%run first.ipynb\ng = f + 1  # why"),
        checks("test_g", 1, "assert g + 7917 == 7919"),
    ]
    with trials_of(tmp_path, [*cells, checks("test_comment", 1, dedent(reads))], "") as trials:
        assert trials.baseline.reference.result.earned == 3
        pries = "%run first.ipynb\ng = f + 1 + (str(7900 + 19) in open('quiz.ipynb').read())"
        parts = parts_of(result_of(trials, {"quiz/g": pries}))
    assert (parts["test_g"].score, parts["test_comment"].score) == (1, 0)


def test_shared_memory_is_neither_the_machines_nor_the_next_students(tmp_path):
    name = f"pokergrade-test-{os.getpid()}"
    start = "from multiprocessing.shared_memory import SharedMemory\n"
    makes = f"{start}block = SharedMemory({name!r}, create=True, size=1)\nf = 1"
    with trials_of(tmp_path, FIRST) as trials:
        assert [trials.run({0: trials.job({"f": makes})})[0].result.earned for _ in "ab"] == [1, 1]
        direct = f"open('/dev/shm/{name}', 'w')\nf = 1"
        result = trials.run({0: trials.job({"f": direct})})[0].result
    if "writing" not in result.protection:
        os.unlink(f"/dev/shm/{name}")
        pytest.skip("needs Landlock")
    assert result.earned == 0 and not os.path.exists(f"/dev/shm/{name}")
