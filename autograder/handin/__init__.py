"""Handing in on the site: what a student sees and does there, and what the site does with their work.

Start with `student_assignment`, which is one assignment as one student has it. It draws on:

- `receiving`: the limits on an upload, and storing it. `lms.site` has the store, and collects from it.
- `results`: what is kept of an attempt's check, and how much of that shows.
- `lateness`: the dates and slip days that a student is told, and what an attempt costs.
- `regrades`: asking staff to look at a question again.
- `course_state`: the settings and the classes, which last between requests.

`service` has the threads that collect and check attempts. They take each from the `queue`, and run it on the
assignment's `attempt_checker`. `invitations` writes the links out for staff to send.
"""
