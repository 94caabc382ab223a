"""A number on the command line."""

import re

from fantan.support.parsing import plain_number


def flag_number(text: str, flag: str, is_whole: bool) -> str:
    """As `plain_number`, and without decimals that are all zero: a script may well pass 3.0 for 3."""
    return re.sub(r"\.0+$", "", plain_number(text, flag, is_whole))
