"""Bringing work in from a learning management system (LMS), and sending grades and feedback back.

All that differs between systems is in each one's adapter, which `systems` lists.
No other code asks which system it is dealing with. To add one, read `adapter`, write a module like
`brightspace`, and give it a line in `systems`.

What an adapter is made of:

- `downloads`: a download as each student's attempts. `statuses`: what a roster says of dates and drafts.
- `grade_sheets`, `feedback`, `api`: the three ways back.

The way in, which starts at `collect`:

- `archives` lists a zip or a folder, and `detection` finds its system, or else uses `generic_folder`.
- `class_update` gives out folder ids and takes in the lists. `times` reads a table of times, and `timing`
  writes each.
- `unpacking` reads an attempt's files, `placement` decides which attempt counts, and `attempts` keeps them.
- `date_checks` looks for doubtful dates, and `collect_report` is what staff are told.
- `replacing` puts in a good copy of one student's work, and `site` brings in what came through our own site.

The way out, which starts at `export`:

- `columns` finds the assignment's column, and `summaries` writes a comment for each grade.
- `export_checks` warns of what could make an upload wrong.
- `posting` has the rules of `publish` that every API shares, and `transport` their timeouts and retries.

Between commands, `records` reads what is known of the class, `sent` keeps what went to the LMS, `returned`
who has had their feedback, and `choices` which attempt was the best.
"""
