"""Checks on what an operator types."""

import unicodedata
from collections.abc import Mapping
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from models.errors import InputError

MAX_NAME = 100

Form = TypeVar("Form", bound=BaseModel)


def name(text: str) -> str:
    """One spelling for a name, whether the keyboard typed it in full or half width."""
    tidy = " ".join(unicodedata.normalize("NFKC", text).split())
    if not 0 < len(tidy) <= MAX_NAME:
        raise InputError("A name is empty or too long. Use 1 to {most} characters.", most=MAX_NAME)
    return tidy


def fill(form: type[Form], fields: Mapping[str, object]) -> Form:
    try:
        return form.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            "{field} is not valid ({cause}). Correct it and try again.",
            field=".".join(map(str, first["loc"])) or form.__name__,
            cause=first["msg"].removeprefix("Value error, "),
        ) from error
