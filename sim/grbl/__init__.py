"""A Grbl 1.1h board on the virtual clock, answering sound and damaged lines as the firmware does.

Not emulated, because neither the drivers nor one damaged byte can ask for it:

- A well-formed arc, G28, G30, G38 or G43.1 gets error:20; `$RST=` and `$Nx=` get error:3.
- A jog is checked as a jog and then runs as an ordinary move.
- The spindle is a mode with no output.

Simplified: hard limits and the control inputs never trip, the settings that match the wiring
(`$2` to `$6`) and `$13` are only stored, and a feed override spares moves already queued.
"""

from sim.grbl.board import GrblBoard

__all__ = ["GrblBoard"]
