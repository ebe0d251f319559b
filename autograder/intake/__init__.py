"""Reading what a student handed in, and aligning it to the plan.

Students rename files, save them badly, and copy, move, merge and delete cells. This package turns such a
folder into a `Submission`, in which each cell of the source stands once and in order, with the student's own
cells between them. It runs no code. docs/damaged-notebooks.md states the rules as a user sees them.

Start with `submission.read_submission`, and then `align.align`.

From a folder to a `Submission`:

1. `listing` has the folder's files, `submitted_file` reads one, and `folder` finds those that may be
   notebooks.
2. `notebook` reads each into `RawCell`s, with the help of `decoding` and `git_conflicts`.
3. `align` aligns those to each notebook of the plan, as below.
4. `choosing` decides which file is the student's work, and whether a second alignment is to be graded.
5. `side_files` gathers the student's modules and data.
6. `restricted_imports` flags answers that leave their job to a library.

Aligning works on two kinds of object. A `SourceCell`, in `source_index`, is a cell of the plan. A
`SubmittedCell`, in `submitted_cell`, is a cell of the student's. The stages are:

1. `former_ids` updates the grade ids of a hand-out from before a renaming.
2. `matching` decides which submitted cell is which source cell, with `merged_cells` and `comparing`.
3. `restoring` lays the cells out in the source's order, and puts the staff's text back. `withheld` places the
   tests that the hand-out never showed.
4. The repairs rearrange that `running_order`. `coded_answers` and `written_answers` find each answer,
   `answer_place` moves it to its tests, and `prerequisites` brings what it needs. `moved_tests` lets a test
   see what the student's own run of it saw. An intact notebook has only `shared_answers`.
5. `stubs` works out the code that each cell runs.
6. `aligned_cells` makes the result.

A repair can overrule what Jupyter would have run. So a notebook may be aligned twice: following the student's
*latest work*, and *in notebook order*, for which `notebook_order` and `experiments` have further repairs. The
manual calls the two alignments "readings".

Apart from all that, `arrival` and `timestamps` say when a submission came in.

Any change to aligning can change a grade. tests/intake/test_properties.py checks on random damage that no
repair costs points, and test_damage.py that harmless damage changes no score.
"""
