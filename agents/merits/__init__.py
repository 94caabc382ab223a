"""What `heuristic` thinks of each card, by kind of round. It plays the one with the highest merit."""
