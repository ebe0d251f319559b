"""What people decide of graded work: marks, rubrics, reviews, excusals and adjustments.

Start with `decisions`, which has what `mark`, `resolve`, `excuse` and `adjust` do for one student.

- Marking one question for the whole class: `questions` finds those that a person marks, `answer_groups`
  groups identical answers and saves their marks, and `rubrics` changes their items. `sheet` and
  `sheet_import` do the same marking through a spreadsheet.
- Looking at one student's work, and overruling its tests: `review`.
- One decision for all marks that an edit to the source left in doubt: `settling`.
- Letting an attempt count that came after the feedback or the marking: `accepting`.
- Several markers at once: `markers` has their links, `locks` keeps them apart, and `versions` refuses a
  stale save.
- Who did what: `history`. Taking it back: `undoing`. What is left to do: `progress`.
- `validation` has the checks that all ways of marking share.

Only `accepting` needs the course's lock, so marking can go on beside a long run of `grade`. Each change reads
and writes the gradebook in one transaction.
"""
