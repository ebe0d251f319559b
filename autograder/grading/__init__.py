"""Grading a class: who needs it, running their jobs, saving the results, and handing them back.

Start with `class_list`, which joins the gradebook to submitted/ and tells where each student stands. Then
read `batch`, which is one run of `grade`, `task`, which is a worker's part of it, and `saving`, which stores
each result.

- For the class list, `group_work` finds the folder that counts for a group, and `slip_ledger` the slip days.
- Before any student's work runs, `trials` tries the reference and a blank. `fallback`, `evident_reasons` and
  `unsolved` work out which tests need special care, and `shared_data` which files stay readable. For `check`,
  `answer_values` reads what the reference's answers come to.
- After an edit to the source, `following` brings the marks in line, and `renamed` stops a run that would
  leave them under an old name. `regrouping` does the like when a group changes.
- `site_work` first collects what has come in on the site.
- `best_attempt` chooses among a student's `rivals` by their `rival_results`, where the best one counts.
- `returning` packs the feedback, `returning_on_site` shows it there, and `publishing` posts it to an LMS.
- `reporting` makes the class's report, and `term` adds the assignments up.
"""
