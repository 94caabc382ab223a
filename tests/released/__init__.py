"""What the manual of a release showed, seen from outside: these tests import only public names.

More names, flags and keys may come. A pin goes or changes only with an upgrade step in CHANGELOG.md. To pin
something new, add its case and run it once with `FANTAN_PIN_NEW=1`, in one process. That writes the entries
that are missing, and changes none that is there.
"""
