"""Changing trays, and settling held ones."""

from flask import Blueprint, render_template

from models.errors import InputError
from sorter.panel.context import _, station
from sorter.panel.forms import Answer, go, text, wholes
from sorter.station.words import word

pages = Blueprint("trays", __name__, url_prefix="/trays")


@pages.get("")
@pages.get("/of/<id:lot>")
def overview(lot: int | None = None) -> str:
    found = station.lots.get(lot) if lot or station.lots.all() else None
    trays = station.trays.of(found.id)[::-1] if found else []
    return render_template("trays.html", lot=found, trays=trays, held=station.trays.held())


@pages.post("/<id:tray>/close")
def close(tray: int) -> Answer:
    with station.journal.change():
        full = station.trays.get(tray)
        if full.filling:  # the machine may have noticed the change by itself
            station.trays.close(full.bin)
    told = _("Mark the full tray: number {tray}, {bin}, {count} cocoons.")
    return go(".overview", told.format(tray=tray, bin=word(full.bin, _), count=f"{full.count:,}"))


@pages.post("/resort")
def resort() -> Answer:
    station.trays.resort(_ticked(), text("operator"), text("note"))
    return go(".overview", _("Their cocoons count as recheck now."))


@pages.post("/release")
def release() -> Answer:
    station.trays.release(_ticked(), text("operator"), text("note"))
    return go(".overview", _("The release is on record."))


def _ticked() -> list[int]:
    if trays := wholes("tray"):
        return trays
    raise InputError("No tray is ticked. Tick those that you mean.")
