"""Starting, confining, watching and ending a process."""
