"""How well `similar` finds planted copies, beside copydetect and Dolos. See docs/similarity.md."""
