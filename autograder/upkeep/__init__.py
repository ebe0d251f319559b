"""Renaming and removing: changes that reach across a course's folders, its settings and its gradebook."""
