"""The error for anything a user can put right."""


class InputError(ValueError):
    """One line that gives cause and remedy.

    The wording is a literal with `{placeholders}`, kept apart from the values, so that the panel
    can translate it.
    """

    def __init__(self, wording: str, /, **values: object) -> None:
        super().__init__(wording)
        self.wording = wording
        self.values = values

    def __str__(self) -> str:
        return self.wording.format(**self.values)
