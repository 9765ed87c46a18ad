"""Translations, read at run time from `locale/<language>/*.po`, one file for each area.

The English wording is the key. Mark it with `_()` where it is shown, or with `N_()` where it is
only defined; a test then demands its translation.
"""

from collections.abc import Callable
from functools import cache
from importlib import resources

from models.errors import InputError

LANGUAGES = ("zh", "en")

Translate = Callable[[str], str]


def N_(wording: str) -> str:
    return wording


@cache
def catalogue(language: str) -> dict[str, str]:
    from babel.messages.pofile import read_po

    folder = resources.files("sorter") / "locale" / language
    wordings: dict[str, str] = {}
    for path in (
        sorted(folder.iterdir(), key=str) if language in LANGUAGES and folder.is_dir() else ()
    ):
        if path.name.endswith(".po"):
            with path.open("rb") as file:
                wordings |= {str(m.id): str(m.string) for m in read_po(file) if m.id and m.string}
    return wordings


def translator(language: str) -> Translate:
    """The function to call `_`. A wording with no translation stays as it is."""
    wordings = catalogue(language)
    return lambda wording: wordings.get(wording, wording)


def explain(error: InputError, language: str) -> str:
    return translator(language)(error.wording).format(**error.values)
