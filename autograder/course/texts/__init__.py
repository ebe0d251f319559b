"""Sources as text: source/hw/hw.py or hw.md, in a format of jupytext's, with the notebook written from it.

All other code, and stock nbgrader, reads only hw.ipynb. `read_source` first calls `syncing`, which brings the
two files into agreement, so start there.

| Module | Does |
|---|---|
| `finding` | Tells a text source from a file that is handed out. |
| `lessons` | Finds and syncs the text of a lesson, which lies outside source/. |
| `agreement` | Tells which of the two files has been edited. |
| `ignoring` | Keeps stock nbgrader from handing a text out. |
| `reading`, `writing` | Go from a text to its cells, each with its line, and back. Both use `magics`. |
| `cell_options` | Turns options such as `answer="spread"` into nbgrader's metadata, and back. |
| `notebooks` | Makes a notebook of a text's cells, with `cell_ids` that last, and tells what it holds. |
| `lines` | Finds the line of each cell, for messages. |

jupytext is slow to import, so `reading` and `writing` are imported only once a file has changed.
"""
