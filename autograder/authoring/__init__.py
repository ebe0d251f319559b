"""What an instructor does before handing out: starting, checking and releasing assignments.

| Command | Start at | Which uses |
|---|---|---|
| `init`, `new` | `scaffold` | `gitignore`, and the files in starter/ |
| `check` | `check` | `rules` for tests, the `bank`, `bank_trials`, `mutation`, `near_limits`, a `proof` |
| `release` | `release` | `handout`, `single`, `added_cells`, `figures`, `lesson`, `guides` and `headroom` |
| The added cells | `added_cells` | `description`, and the programs in `in_notebook` |
| `gradescope` | `gradescope` | `installable`, and the scripts in gradescope_files/ |
| `demo` | `sample_class` | the answer `bank` |

Nothing goes to students until `check.releasable_plan` has passed it. That searches all that they would get
for `leaks`, `leaked_numbers` and `stray_delimiters`.
"""
