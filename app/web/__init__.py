"""The card table and the replay viewer in the browser."""
