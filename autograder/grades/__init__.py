"""The rules of grading that need no gradebook and no files.

Each function is given all that it needs, so it can be read and tested alone. Start with `deadline`.

- `credit`: questions that are dropped, given to everyone, or a bonus.
- `deadline`: the due date and closing time of one student or group, and how many days late work is.
- `lateness`: the penalty that follows from a deadline, and the note that explains it.
- `slip_days`: how many free late days to spend on a piece of work.
- `groups`: which member's work counts, when several have handed in.
- `term_total`: weights, dropped assignments and the total.

The packages above gather the facts. `roster.deadlines` finds a student's extensions, `store.late_plugin`
asks nbgrader's late plugin, and `grading` reads folders and other assignments.
"""
