"""Learning from playouts of every legal move."""
