"""A number on the command line."""

import re
from decimal import Decimal

from fantan.support.parsing import plain_number


def flag_number(text: str, flag: str, is_whole: bool) -> str:
    """As `plain_number`, and a script may well pass 3.0 for 3, or 1e6 for a million."""
    text = plain_number(text, flag, is_whole)
    if is_whole and re.fullmatch(r"[+-]?[0-9]{1,20}(\.[0-9]{1,20})?[eE]\+?[0-9]{1,2}", text):
        text = f"{Decimal(text):f}"
    return re.sub(r"\.0+$", "", text)
