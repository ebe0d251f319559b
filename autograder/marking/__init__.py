"""What people decide of graded work: marks, rubrics, reviews and rulings."""
