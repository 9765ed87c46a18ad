"""From knowing nothing to a homed machine whose pockets have all been seen empty."""

from drivers.faults import Fault
from drivers.steps import Steps, alongside, together
from sorter.control.carousel import Carousel, Content
from sorter.control.dropper import Dropper
from sorter.control.feeder import confirm_clear
from sorter.control.light import Light
from sorter.control.machine import Machine
from sorter.control.references import EMPTY_SHARE


def prepare(
    machine: Machine, carousel: Carousel, light: Light, dropper: Dropper, *, arm_trusted: bool
) -> Steps[None]:
    """Purge in the dark, since nobody knows how much light the cocoons left over have had."""
    light.shade()
    if arm_trusted:
        yield from machine.arm.put_back()  # connecting would drop it wherever it is
    yield from together(machine.arm.connect(), machine.table.connect())
    yield from alongside(_home_and_purge(machine, carousel, dropper), machine.watch_boards())
    yield from alongside(
        _survey(machine, carousel, light),
        machine.watch_boards(),
        light.guard(carousel),
        machine.spectrometer.stream(cooled=False),
    )


def _home_and_purge(machine: Machine, carousel: Carousel, dropper: Dropper) -> Steps[None]:
    yield from machine.arm.home()
    yield from confirm_clear(machine)
    yield from dropper.shut()
    yield from carousel.home()
    yield from alongside(dropper.purge(), carousel.watch())


def _survey(machine: Machine, carousel: Carousel, light: Light) -> Steps[None]:
    """Look through each pocket. One that is dimmer than the rest holds a stuck cocoon."""
    light.shine()
    levels = []
    for _ in carousel.pockets:
        scan = yield from machine.spectrometer.fresh(max(carousel.rested_at, light.steady_at))
        levels.append(float(scan.counts.mean()))
        carousel.in_beam[0].become(Content.EMPTY)  # or else all is forgotten, in the halt
        if min(levels) < EMPTY_SHARE * max(levels):
            raise Fault("pocket_stuck", "near the measuring station")
        yield from alongside(carousel.index(), carousel.watch())
