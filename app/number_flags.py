"""Every command's number flags, read as people type them: `10 000`, `1,5`, and never `10.000` for ten."""

from collections.abc import Callable
from inspect import signature
from typing import Annotated, Any, get_args, get_origin

import typer

from fantan.support.errors import InputError, quoted
from fantan.support.parsing import plain_number


def accept_typed_numbers(command: Callable[..., None]) -> None:
    """Give a parser to each of the command's parameters that takes one number, or a list of them."""
    for name, parameter in signature(command).parameters.items():
        if get_origin(parameter.annotation) is Annotated:
            declared, option = get_args(parameter.annotation)
            kind = declared
            while get_args(kind):  # `list[int] | None`
                kind = get_args(kind)[0]
            if kind in (int, float):
                option.parser = _parser(kind, name.replace("_", "-"))
                option.metavar = option.metavar or f"<{kind.__name__}>"


def _parser(kind: type, name: str) -> Callable[[Any], object]:
    def parse(typed: Any) -> object:
        try:
            return kind(plain_number(str(typed), name, is_whole=kind is int))
        except InputError as error:
            raise typer.BadParameter(str(error).removeprefix(f"{name}: ")) from None
        except ValueError:
            raise typer.BadParameter(f"{quoted(typed)} is not a {'whole ' * (kind is int)}number") from None

    return parse
