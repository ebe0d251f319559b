"""Our own site, as a source of work beside the LMSs.

- `attempts`: where an upload is kept, from before its receipt to the end of the term.
- `site_class`: which folder of an assignment is each linked student's.
- `collecting`: bringing attempts into submitted/, by the code that `collect` uses.

The package `handin` has what students see and do.
"""
