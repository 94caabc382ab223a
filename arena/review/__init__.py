"""What each choice in recorded games cost, and where an agent loses its points."""
