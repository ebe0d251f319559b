"""Downloads, rosters and uploads. What differs between systems stands in the module named after each."""
