"""What the control loop needs of any arm and any turntable.

Operations end only once their result is confirmed, have a deadline, and raise `Fault` otherwise.
A driver named as `module:Class` in the settings is built as `Class(settings, ports)`.
"""

from typing import Annotated, Any, Protocol

from pydantic import Field

from drivers.steps import Steps
from drivers.strict import Strict


class Mover(Protocol):
    def connect(self) -> Steps[None]:
        """Reach the board and make sure that it is the right one. Nothing moves."""

    def home(self) -> Steps[None]:
        """Find the true position, from wherever a halt left it."""

    def watch(self) -> None:
        """Raise `Fault` if the board has gone or rebooted. Called all the time, so be quick."""

    def halt(self) -> None:
        """Stop now. Never raises and never waits."""


class Table(Mover, Protocol):
    @property
    def wants_homing(self) -> bool:
        """It has turned so far that its position is about to lose precision."""

    def index(self) -> Steps[float]:
        """Turn by one pocket. Returns a time by which the motor had stopped."""


class Arm(Mover, Protocol):
    def retract(self) -> Steps[None]:
        """Go to the hopper, raised."""

    def pick(self) -> Steps[None]:
        """Take a cocoon on each cup, and rise again."""

    def carry(self) -> Steps[None]:
        """Go over the load pockets, high enough for the table to turn."""

    def release(self) -> Steps[None]:
        """Let go. The table rests from the start of this to its end."""

    def put_back(self) -> Steps[None]:
        """After a halt that was not the arm's own, return what it holds to the hopper."""


class PluginSettings(Strict):
    driver: Annotated[str, Field(pattern=r"^[\w.]+:\w+$")]
    options: dict[str, Any] = Field(default_factory=dict)
