"""Every command's number flags, read as people type them: `10 000`, `1,5`, and never `10.000` for ten."""

from collections.abc import Callable
from copy import copy
from inspect import Parameter, signature
from typing import Annotated, Any, get_args, get_origin

from fantan.support.errors import InputError, quoted
from fantan.support.numerals import flag_number

_NUMBER_TYPES: dict[object, tuple[type, Any]] = {
    declared: (kind, as_text)
    for kind in (int, float)
    for declared, as_text in (
        (kind, str),
        (kind | None, str | None),
        (list[kind], list[str]),  # type: ignore[valid-type]
        (list[kind] | None, list[str] | None),  # type: ignore[valid-type]
    )
}


def with_typed_numbers(command: Callable[..., None]) -> Callable[..., None]:
    """Have typer hand over the command's numbers as text, since it would read `--deals 10.000` as 10."""
    parameters = dict(signature(command).parameters)
    numbers: dict[str, tuple[type, str]] = {}
    for name, parameter in parameters.items():
        declared = get_args(parameter.annotation)
        if get_origin(parameter.annotation) is Annotated and declared[0] in _NUMBER_TYPES:
            kind, as_text = _NUMBER_TYPES[declared[0]]
            about = copy(declared[1])
            about.metavar = about.metavar or f"<{kind.__name__}>"
            flag = about.default if isinstance(about.default, str) else f"--{name.replace('_', '-')}"
            default = (
                parameter.default if parameter.default in (None, Parameter.empty) else str(parameter.default)
            )
            parameters[name] = parameter.replace(annotation=Annotated[as_text, about], default=default)
            numbers[name] = kind, flag

    def run(**flags: Any) -> None:
        command(**flags | {name: _read(flags[name], *how) for name, how in numbers.items()})

    vars(run)["__signature__"] = signature(command).replace(parameters=list(parameters.values()))
    run.__doc__ = command.__doc__
    return run


def _read(typed: str | list[str] | None, kind: type, flag: str) -> object:
    if not isinstance(typed, str):
        return typed and [_read(text, kind, flag) for text in typed]
    text = flag_number(typed, flag, is_whole=kind is int)
    try:
        return kind(text)
    except ValueError:
        raise InputError(f"{flag} must be a {'whole ' * (kind is int)}number, not {quoted(typed)}") from None
