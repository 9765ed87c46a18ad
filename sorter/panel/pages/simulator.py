"""The simulator's buttons and faults. These pages do not exist on a real machine."""

from typing import TYPE_CHECKING

from flask import Blueprint, abort, render_template

from sorter.panel import jobs
from sorter.panel.context import _, panel, station
from sorter.panel.forms import Answer, go, in_child, text

if TYPE_CHECKING:
    from sorter.simulation.live import LiveSimulator

pages = Blueprint("simulator", __name__, url_prefix="/simulator")


@pages.get("")
def overview() -> str:
    return render_template("simulator.html", names=_simulator().fault_names)


@pages.post("/start")
def start() -> Answer:
    _simulator().press("start")
    return {}


@pages.post("/practise")
def practise() -> Answer:
    in_child(jobs.add_practice_recipe, panel.settings)
    return go("live.overview", _("The practice model is ready. Press Start."))


@pages.post("/inject")
def inject() -> Answer:
    if text("fault") not in _simulator().fault_names:
        abort(400)
    _simulator().inject(text("fault"))
    return {"say": _("Injected. The machine rides out some faults without an alarm.")}


@pages.post("/mend")
def mend() -> Answer:
    _simulator().mend()
    return {"say": _("Put right.")}


@pages.post("/cut/<id:run>")
def cut_open(run: int) -> Answer:
    truth = _simulator().cut_open()
    cocoons = [cocoon for row in station.teaching.rows(run) for cocoon in row.usable]
    count = station.labels.enter(
        {cocoon.serial: truth[cocoon.number] for cocoon in cocoons if cocoon.number in truth}, run
    )
    return go("teach.labels", _("Labels read: {count}.").format(count=count), run=run)


def _simulator() -> "LiveSimulator":
    return panel.simulator or abort(404)
