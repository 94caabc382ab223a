"""Reports. `description.py` says what one holds, and a module for each medium draws it."""
