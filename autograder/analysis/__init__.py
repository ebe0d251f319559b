"""What a piece of Python defines and uses, found without running it.

Start with `statements`, which most callers use: it splits a cell into statements, and says what each one
binds, changes and uses.

The foundations:

- `parsing` gives the syntax tree of a cell, IPython's magics included.
- `names` finds the global names that a tree binds and mentions.
- `dependencies` follows what depends on what, by any rule that the caller gives.
- `references` splits `a.b.c` into a name and its attributes.

The questions that are built on them:

- `mentions`: which names and words may a test's statement use, in its strings too?
- `aliases`: which imported thing does an expression stand for?
- `flow`: from which imported things was a value computed?
- `leftovers`: which `raise NotImplementedError` did the student forget to delete?
- `placeholders`: where has a source left a gap for students to fill?
- `paths`: which absolute paths are written in it?
- `expected`: which values does a test expect?
- `subjects`: which of the student's variables and functions is a line of a test about?
- `loops`: which functions hold a loop that cannot end?

`imports` and `tokens` work on text, so they also serve for code that does not parse.
"""
