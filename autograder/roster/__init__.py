"""Who the students are, and one way to find one.

A student has a *folder id*, the name of their folder in submitted/, by which the rest of the grader knows
them. An LMS's download knows them by an *account*, and a roster file by a *row*. This package joins the
three. Where a match is in doubt there is none, since a wrong match gives someone another's grade.

Start with `index`: every search for a student goes through its `StudentIndex`.

- `accounts`: an `Account`, and the `IdRules` by which an LMS tells this package what its ids mean.
- `roster_file`, `parsing`, `groups`: a roster or a list of groups, as a table and as rows.
- `folder_ids`, `file_names`: giving each account a folder id that is safe and never changes.
- `matching`: which row belongs to which folder.
- `class_roster`: the `Roster` of one assignment, built from all of the above.
- `class_record`, `removal`: what `collect` remembers of that in people.json, and taking a student out.
- `identities`: who is the same student from one assignment to the next.
- `links`: the students who can use the site, with their tokens. `site_matching`: their folders.
- `site_roster`: those students as a roster, for an assignment that has been given none.
- `deadlines`: whom the extensions in course.toml name.
- `spelling`: comparing names and ids that systems spell differently.

Nothing here imports `lms`. Callers pass in what it needs to know of the systems, as `Sources`.
"""
