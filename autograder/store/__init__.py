"""The gradebook: results, marks, rubrics, overrides and the log. It opens no submission.

The gradebook is nbgrader's own database, with a few tables of ours added. Start with `records`, which has
the types of what is stored for each student, and then read `gradebook`, which reads and writes them.

- The database: `database` is the connection, `own_tables` names our tables, `schema` creates all tables, and
  `backups` makes copies. nbgrader's rows for the source are in `planned_cells`, and those for submissions in
  `nbgrader_rows`.
- What a student wrote: `work`. What markers share: `rubrics_and_locks`. Who did what: `log`.
- Marks given by hand: `hand_marks` gives them and keeps them through a regrade, and `rescaling` follows a
  change of points. Both change a `StudentState` in memory, and their callers save it. `planned_scales` says
  what the source gives them against.
- What it all comes to: `standing`, with `reasons`, `mark_notes`, `regrade_notes`, `resolutions` and
  `late_plugin`.
- Renaming and removing: `renaming` changes records, and `moving` moves and deletes rows.
- What goes on to the next term: `inherited_rubrics`.
- All that is known of older formats and of stock nbgrader's results: `migration`.
"""
