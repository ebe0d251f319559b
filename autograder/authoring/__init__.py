"""What an instructor does before handing out: starting, checking and releasing assignments.

| Command | Start at | Which uses |
|---|---|---|
| `init`, `new` | `scaffold` | `poker_course`, `gitignore`, and the files in starter/ |
| `convert` | `converting` | `course.texts` |
| `check` | `check` | `rules` for tests, `stated_points`, `near_limits`, a `proof` |
| Its wrong answers | `bank_trials` | the `bank`; without one, `mutant_search` and `likely_mutants` |
| `check --mutate` | `mutation` | `mutants` |
| `check --watch` | `watch` | `inputs` |
| `preview` | `preview` | the hand-out, and those wrong answers |
| `release` | `release` | `handout`, `single`, `figures`, `lesson`, `guides`, `requirements`, `headroom` |
| A lesson from a text | `lesson_outputs` | `course.texts` |
| The added cells | `added_cells` | `description`, and the programs in `in_notebook` |
| `gradescope` | `gradescope` | `installable`, and the scripts in gradescope_files/ |
| `demo` | `sample_class` | the answer `bank` |

Nothing goes to students until `check.releasable_plan` has found no `faults` in it. That searches all that
they would get for `leaks`, `leaked_numbers`, `short_answers` (by `comparisons`) and stray delimiters.
`due_dates` warns of a date that has passed.
"""
