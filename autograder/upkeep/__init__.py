"""Changes that reach across a course's folders, its settings and its gradebook.

`renaming_assignments` and `renaming_cells` are the two halves of `pokergrade rename`, and both edit
course.toml through `settings_file`. `removing`, with `removing_attempts`, is `pokergrade remove`. Each can be
read by itself. Their caller holds the course's lock. What they do inside the gradebook is in `store.moving`
and `store.renaming`.

`changing_settings` gives settings new values in course.toml, for the site's forms. Like `next_settings`, it
works on the file's `toml_statements`.

`next_term` is `pokergrade next-term`, which only reads the old course. `teaching_material` lists the files
that it copies. `next_settings` rewrites course.toml, and `next_config` nbgrader_config.py.
"""
