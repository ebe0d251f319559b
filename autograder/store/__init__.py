"""The gradebook: results, marks, notes and the log. It opens no submission."""
