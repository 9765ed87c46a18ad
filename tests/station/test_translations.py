from pathlib import Path
from string import Formatter

import pytest
from babel.messages.extract import extract_from_file

import sorter
from models.errors import InputError
from sorter.i18n import catalogue, explain, translator

ROOT = Path(sorter.__file__).parent
ERRORS_SHOWN_TO_OPERATORS = ("journal", "station")


def marked(path):
    shown = path.parent.name in ERRORS_SHOWN_TO_OPERATORS
    if not shown and "sorter.i18n" not in path.read_text():
        return set()
    keywords = dict.fromkeys(["_", "N_", *["InputError"] * shown])
    return {found[1] for found in extract_from_file("python", path, keywords)}


def placeholders(wording):
    return {part[1:3] for part in Formatter().parse(wording) if part[1]}


def test_every_marked_wording_has_a_translation():
    assert "female" in marked(ROOT / "station" / "words.py")
    missing = {str(path): marked(path) - set(catalogue("zh")) for path in ROOT.rglob("*.py")}
    assert {name: wordings for name, wordings in missing.items() if wordings} == {}


def test_translations_keep_their_placeholders():
    for english, chinese in catalogue("zh").items():
        assert placeholders(chinese) == placeholders(english), english


@pytest.mark.parametrize(
    ("language", "start"), [("zh", "7 号"), ("en", "Tray 7"), ("..", "Tray 7")]
)
def test_errors_are_explained(language, start):
    error = InputError("Tray {tray} is not held. Check its number.", tray=7)
    assert explain(error, language).startswith(start)
    assert translator(language)("unknown words") == "unknown words"
