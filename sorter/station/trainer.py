"""The background process that `Training.start` begins."""

import sys

from models.errors import InputError
from models.training import train
from models.update import update
from sorter.station.station import Station


def run_training(station: Station, training: int) -> None:
    journal = station.journal
    with journal.transaction():  # waits for the starter's, which adds the row
        row = journal.row("SELECT * FROM trainings WHERE id = ?", training)
    try:
        run = station.teaching.get(row["teaching"])
        sample = station.teaching.spectra(run.id)
        purity = station.recipes.settings(run.breed).purity
        if row["method"] == "update":
            model = update(station.recipes.require(run.breed).model, sample, purity=purity).model
        else:
            model = train(sample, purity=purity, progress=True).model
    except InputError as error:
        station.training.fail(training, error)
        return
    with journal.change():
        note = f"{row['method']}: teaching {run.id}"
        recipe = station.recipes.add(run.breed, model, note=note, activate=False)
        journal.update("trainings", training, state="done", recipe=recipe.id)


if __name__ == "__main__":
    run_training(Station(sys.argv[1]), int(sys.argv[2]))
