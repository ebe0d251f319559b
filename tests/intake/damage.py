"""The harmless kinds of damage: none may change a score or raise a doubt.

Each takes a filled-in notebook as parsed JSON, and a `random.Random` that picks the cell.
`damaged` mixes them, saves the result badly, and gives it a name.
"""

import ast
import copy
import json
import re

from tests.intake.sample import as_bytes, cell, code, prose

STUB = '# YOUR CODE HERE\nraise NotImplementedError("No answer yet: replace this line with your code.")'


def _nbgrader_metadata(entry):
    return entry["metadata"].get("nbgrader", {})


def _is_answer(entry):
    return _nbgrader_metadata(entry).get("solution")


def _is_coded(entry):
    return _is_answer(entry) and entry["cell_type"] == "code" and not _nbgrader_metadata(entry).get("grade")


def _is_test(entry):
    return _nbgrader_metadata(entry).get("grade") and not _is_answer(entry)


def _is_locked(entry):
    return _nbgrader_metadata(entry).get("locked") and not _is_answer(entry)


def _is_locked_code(entry):
    return _is_locked(entry) and entry["cell_type"] == "code"


def _is_answered(entry):
    return _is_answer(entry) and not re.search("YOUR (CODE|ANSWER) HERE", entry["source"])


def _pick(notebook, rng, *conditions):
    """The index of a cell that meets the conditions. A cell that holds moved work is not damaged again."""
    cells = notebook["cells"]
    fitting = [i for i, c in enumerate(cells) if not c.get("spent") and all(test(c) for test in conditions)]
    return rng.choice(fitting)


def _below_its_tests(cells, index):
    index += 1
    while index < len(cells) and _is_test(cells[index]):
        index += 1
    return index


def _stub_for(entry):
    """The stub that the hand-out had: a function's first line, or no code at all."""
    if entry["cell_type"] != "code":
        return "YOUR ANSWER HERE"
    head = re.search(rf"(?m)^def {_nbgrader_metadata(entry)['grade_id']}\(.*:$", entry["source"])
    return head[0] + "\n    " + STUB.replace("\n", "\n    ") if head else STUB


def copy_answer(notebook, rng):
    cells, index = notebook["cells"], _pick(notebook, rng, _is_answer)
    cells[index]["spent"] = True
    cells.insert(rng.choice([index, _below_its_tests(cells, index), len(cells)]), copy.deepcopy(cells[index]))


def copy_test(notebook, rng):
    cells, index = notebook["cells"], _pick(notebook, rng, _is_test)
    cells.insert(rng.randrange(len(cells)), copy.deepcopy(cells[index]))


def paste_stale_stub(notebook, rng):
    cells, index = notebook["cells"], _pick(notebook, rng, _is_coded)
    stale = copy.deepcopy(cells[index]) | {"source": _stub_for(cells[index]), "spent": True}
    cells.insert(rng.choice([index, index + 1, len(cells)]), stale)


def delete_locked(notebook, rng):
    del notebook["cells"][_pick(notebook, rng, _is_locked)]


def edit_locked(notebook, rng):
    entry = notebook["cells"][_pick(notebook, rng, _is_locked_code)]
    source = entry["source"]
    edits = ["", "pass", f"{source}\nprint('ok')", source.replace("assert ", "assert 1 or ")]
    entry["source"] = rng.choice([edit for edit in edits if edit != source])


def move_cell(notebook, rng):
    cells = notebook["cells"]
    moved = cells.pop(_pick(notebook, rng, lambda entry: _is_locked(entry) or _is_coded(entry)))
    cells.insert(rng.randrange(len(cells) + 1), moved)


def retype_locked(notebook, rng):
    notebook["cells"][_pick(notebook, rng, _is_locked_code)]["cell_type"] = rng.choice(["raw", "markdown"])


def retype_answer(notebook, rng):
    entry = notebook["cells"][_pick(notebook, rng, _is_answer)]
    entry["cell_type"] = rng.choice(["raw", "markdown" if entry["cell_type"] == "code" else "code"])
    entry["spent"] = True


def answer_in_new_cell(notebook, rng):
    cells, index = notebook["cells"], _pick(notebook, rng, _is_answered)
    entry = cells[index]
    typed = cell(entry["cell_type"], entry["source"]) | {"spent": True}
    places = [index, index + 1, _below_its_tests(cells, index), *([len(cells)] if _is_coded(entry) else [])]
    entry.update(source=_stub_for(entry), spent=True)
    cells.insert(rng.choice(places), typed)
    if rng.random() < 0.5:
        cells[:] = [other for other in cells if other is not entry]


def split_answer(notebook, rng):
    cells, index = notebook["cells"], _pick(notebook, rng, _is_coded, _is_answered)
    lines = cells[index]["source"].split("\n")
    nodes = ast.parse(cells[index]["source"]).body[1:]
    cut = rng.choice([node.lineno - 1 for node in nodes if not getattr(node, "decorator_list", None)])
    cells[index].update(source="\n".join(lines[:cut]), spent=True)
    cells.insert(index + 1, copy.deepcopy(cells[index]) | {"source": "\n".join(lines[cut:]), "id": "split"})


def merge_answer_with_test(notebook, rng):
    cells, index = notebook["cells"], _pick(notebook, rng, _is_coded)
    first, second = cells[index], cells[index + 1]
    if not _is_test(second) or second.get("spent"):
        raise IndexError("no test follows this answer")
    merged = {"source": f"{first['source']}\n\n{second['source']}", "cell_type": "code", "spent": True}
    cells[index : index + 2] = [rng.choice([first, second]) | merged]


def add_scratch(notebook, rng):
    scratch = rng.choice(["print(1 + 1)", "def oops(:", "%matplotlib inline", "unused = [1, 2]", ""])
    notebook["cells"].insert(_pick(notebook, rng, _is_locked), code(scratch))


def add_heading(notebook, rng):
    notebook["cells"].insert(0, prose("My homework"))


def paste_from_another_assignment(notebook, rng):
    pasted = rng.choice(
        [
            cell("code", "def mean(xs):\n    return sum(xs) / len(xs)", "mean", "answer"),
            cell("code", "assert mean([1, 3]) == 2", "test_mean", "test", 5),
        ]
    )
    notebook["cells"].insert(_pick(notebook, rng, _is_locked), pasted | {"spent": True})


def tamper_with_metadata(notebook, rng):
    entry = notebook["cells"][_pick(notebook, rng, _is_test)]
    entry["metadata"]["tags"] = ["skip-execution"]
    _nbgrader_metadata(entry)["points"] = 100
    entry["outputs"] = [{"output_type": "execute_result", "data": {"text/plain": "100"}, "metadata": {}}]


def reformat(notebook, rng):
    """As a formatter does, and more: comments go too."""
    entry = notebook["cells"][_pick(notebook, rng, lambda entry: _is_coded(entry) or _is_locked_code(entry))]
    if not re.search(r"(?m)^%", entry["source"]):
        entry["source"] = ast.unparse(ast.parse(entry["source"])) or entry["source"]
        entry["spent"] = True


def strip_metadata(notebook, rng):
    for entry in notebook["cells"]:
        entry["metadata"] = {}


def change_ids(notebook, rng):
    for entry in notebook["cells"]:
        entry["id"] = f"{rng.getrandbits(32):08x}"


def unknown_kernel(notebook, rng):
    notebook["metadata"]["kernelspec"] = {"name": "conda-env-stats-py", "display_name": "Stats"}


def non_breaking_spaces(notebook, rng):
    for entry in notebook["cells"]:
        entry["source"] = re.sub(r"(?m)^ +", lambda indent: "\xa0" * len(indent[0]), entry["source"])


def windows_line_ends(notebook, rng):
    for entry in notebook["cells"]:
        entry["source"] = re.sub(r"(?<!\\)\n", "  \r\n", entry["source"])


def version_3(notebook, rng):
    cells = notebook.pop("cells")
    for entry in cells:
        entry.pop("id", None)
        if entry["cell_type"] == "code":
            entry["input"] = entry.pop("source")
    notebook.update(nbformat=3, nbformat_minor=0, worksheets=[{"cells": cells}])


def with_byte_order_mark(data):
    return b"\xef\xbb\xbf" + data


def as_utf16(data):
    return data.decode().encode("utf-16")


def as_windows_1252(data):
    return data.decode().encode("cp1252", "replace")


def with_conflicting_counts(data):
    sides = rb"<<<<<<< HEAD\n\g<1>1\2\n=======\n\g<1>7\2\n>>>>>>> origin/main"
    return re.sub(rb'(?m)^( *"execution_count": )null(,?)$', sides, data)


def minified(data):
    return json.dumps(json.loads(data)).encode()


TO_CELLS = (
    *(copy_answer, copy_test, paste_stale_stub, delete_locked, edit_locked, move_cell, retype_locked),
    *(retype_answer, answer_in_new_cell, split_answer, merge_answer_with_test, add_scratch, add_heading),
    *(paste_from_another_assignment, tamper_with_metadata, reformat),
)
TO_NOTEBOOK = (strip_metadata, change_ids, unknown_kernel, non_breaking_spaces, windows_line_ends, version_3)
TO_BYTES = (with_byte_order_mark, as_utf16, as_windows_1252, with_conflicting_counts, minified)
NAMES = ("{}.ipynb", "{} (1).ipynb", "MY-{}-2.IPYNB", "{}.ipynb.txt", "week 3/{}.json", "Untitled.ipynb")


def apply(kind, notebook, rng):
    """Whether the notebook had a cell that this kind of damage fits."""
    try:
        kind(notebook, rng)
    except IndexError:
        return False
    return True


def damaged(notebook, name, rng):
    """The files of a submission with a random mix of damage, and the names of the kinds in it."""
    notebook = copy.deepcopy(notebook)
    kinds = [*rng.choices(TO_CELLS, k=rng.randint(1, 6)), *(k for k in TO_NOTEBOOK if rng.random() < 0.3)]
    kinds = [kind for kind in kinds if apply(kind, notebook, rng)]
    data = as_bytes(notebook)
    if rng.random() < 0.5:
        kinds.append(rng.choice(TO_BYTES))
        data = kinds[-1](data)
    files = {rng.choice(NAMES).format(name): data}
    if rng.random() < 0.2:
        files[rng.choice(["copy.ipynb", f".ipynb_checkpoints/{name}-checkpoint.ipynb"])] = data
    return files, [kind.__name__ for kind in kinds]
