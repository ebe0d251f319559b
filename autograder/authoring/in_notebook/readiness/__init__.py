"""The program of the closing cell, which runs the saved notebook as grading will. Start at `check`.

In the student's kernel:

1. `saved` finds and reads the notebook's file.
2. `layout` puts its cells in the order of the `handout`, with the course's own text for locked cells.
3. `supplies` gathers the files for a clean folder, and finds what else of the student's the code names.
4. `process` runs the cells in a fresh process, and holds them to the time limits.
5. `judging` says how each question stands, with the help of `copies`, `forbidden` and `explaining`.
6. `report` prints that.

In the fresh process, `runner` gives the cells to the `shell`, and `fence` keeps them from what grading lacks.
`messages` has what passes between the two, and `ending` ends the process. `syntax` and `references` read
a cell's code.

The grader repairs more than `layout` does. Where it would have to guess, the student is asked to tidy up.
"""
