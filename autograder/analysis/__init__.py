"""What a piece of Python defines and uses, found without running it."""
