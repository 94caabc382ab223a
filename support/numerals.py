"""A number on the command line."""

from fantan.support.parsing import plain_number


def flag_number(text: str, flag: str, is_whole: bool) -> str:
    return plain_number(text, flag, is_whole)
