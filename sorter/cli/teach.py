"""`sorter teach`: scanning and labelling. `teach_model` adds the rest."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from sorter.cli.options import (
    ID,
    IN_FILE,
    OUT_FILE,
    with_station,
)

if TYPE_CHECKING:
    from sorter.station import Station


run_option = click.option("--run", type=ID, help="By default the open run, or else the newest.")


@click.group()
def teach() -> None:
    """Teach a breed: start, scan, label, train, activate."""


@teach.command()
@click.argument("breed")
@click.option("--row", default=10, show_default=True, help="Cocoons scanned at each Start.")
@click.option("--group", metavar="SEX", help="Feed a group of this known sex instead of rows.")
@click.option("--classes", nargs=2, default=("female", "male"), help="Two other class names.")
@with_station
def start(station: Station, breed: str, row: int, group: str | None, classes: list[str]) -> None:
    """Begin a teaching run. Start then scans instead of sorting."""
    run = station.teaching.start(breed, row, group, classes)
    click.echo(f"Teaching run {run.id} is open. Press Start, or use `sorter scan`.")


@teach.command()
@click.argument("what", metavar="COUNT|SEX")
@with_station
def feed(station: Station, what: str) -> None:
    """From the next Start, scan rows of COUNT, or a group of known SEX."""
    teaching = station.teaching
    rows = what.isdecimal() and what not in teaching.get().classes
    run = teaching.feed_rows(int(what)) if rows else teaching.feed_group(what)
    click.echo(f"Next: {f'rows of {run.per_start}' if rows else run.group_label}.")


@teach.command()
@run_option
@with_station
def show(station: Station, run: int | None) -> None:
    """List the rows, with their numbers and labels."""
    found = station.teaching.get(run)
    click.echo(f"Run {found.id}, {found.breed}, {'open' if found.open else 'finished'}")
    for row in station.teaching.rows(found.id):
        labels = row.group_label or " ".join((c.label or "?")[0] for c in row.cocoons)
        state = "void" if row.void else "disturbed, left out" if row.disturbed else labels
        click.echo(f"Row {row.id}: {row.cocoons[0].serial}-{row.cocoons[-1].serial}  {state}")
    _show_labels(station, found.id)


@teach.command()
@click.argument("row", type=ID, required=False)
@click.option("--undo", is_flag=True, help="Take the row back.")
@run_option
@with_station
def void(station: Station, row: int | None, undo: bool, run: int | None) -> None:
    """Leave out a ROW that got mixed up, by default the last."""
    found = station.teaching.void(row, run, void=not undo)
    click.echo(f"Row {found.id} {'counts again' if undo else 'is void'}.")


@teach.command()
@click.argument("labels", nargs=-1)
@click.option("--row", type=ID, help="LABELS fill this row.")
@click.option("--from", "first", type=ID, help="LABELS begin at this cocoon.")
@click.option("--sheet", type=IN_FILE, help="A CSV or xlsx file with number and label columns.")
@run_option
@with_station
def label(
    station: Station,
    labels: tuple[str, ...],
    row: int | None,
    first: int | None,
    sheet: Path | None,
    run: int | None,
) -> None:
    """Enter LABELS such as ffm?m or 雌雌雄, or import a sheet."""
    if sheet and not (labels or row or first):
        station.labels.import_sheet(sheet, run)
    elif labels and row and not (first or sheet):
        station.labels.type_row(row, " ".join(labels), run)
    elif labels and first and not (row or sheet):
        station.labels.type_from(first, " ".join(labels), run)
    else:
        raise click.UsageError("Give LABELS with --row or --from, or else only --sheet.")
    _show_labels(station, run)


@teach.command()
@run_option
@with_station
def shift(station: Station, run: int | None) -> None:
    """Move labels that fit better shifted by one."""
    slip = station.labels.slip(run)
    if slip:
        station.labels.mend(slip, run)
    click.echo(f"Shifted {slip.first}-{slip.last}." if slip else "No labels need shifting.")
    _show_labels(station, run)


@teach.command()
@click.argument("file", type=OUT_FILE)
@click.option("--spectra", is_flag=True, help="Add each cocoon's spectrum.")
@run_option
@with_station
def export(station: Station, file: Path, spectra: bool, run: int | None) -> None:
    """Write the label sheet, as .csv or .xlsx."""
    from sorter.station.exports import export_teaching

    export_teaching(station, file, run, spectra=spectra)
    click.echo(f"Wrote {file}")


@teach.command()
@with_station
def finish(station: Station) -> None:
    """Let Start sort again. Labels can still be entered."""
    click.echo(f"Teaching run {station.teaching.finish().id} is finished.")


@teach.command()
@run_option
@with_station
def resume(station: Station, run: int | None) -> None:
    """Scan more cocoons for a finished run."""
    click.echo(f"Teaching run {station.teaching.resume(run).id} is open.")


def _show_labels(station: Station, run: int | None) -> None:
    tally = sorted(station.labels.tally(run).items())
    click.echo(", ".join(f"{count} {name or 'unlabelled'}" for name, count in tally) or "No scans.")
    if slip := station.labels.slip(run):
        click.echo(
            f"The labels of {slip.first}-{slip.last} fit better shifted by one. "
            "Check them, or run `sorter teach shift`."
        )


COMMANDS = [teach]
