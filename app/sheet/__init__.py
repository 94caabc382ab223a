"""The score sheet: the page to print, and the totals of one that is filled in."""
