"""What an instructor does before handing out: starting, proving and releasing assignments."""
