"""The one exception that drivers raise."""


class Fault(Exception):
    """Something that stops the machine. `code` picks the alarm; `detail` is for the engineer."""

    def __init__(self, code: str, detail: str = "") -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.code}: {self.detail}" if self.detail else self.code
