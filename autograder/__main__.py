"""`python -m autograder`, for where the `pokergrade` script is not on the PATH."""

from autograder.cli import main

if __name__ == "__main__":
    main()
