"""Options that several commands share."""

from pathlib import Path

import click

state_option = click.option(
    "--state",
    type=click.Path(file_okay=False, path_type=Path),
    default="/var/lib/cocoon-sorter",
    envvar="COCOON_SORTER_STATE",
    show_default=True,
    show_envvar=True,
    help="The folder that holds this machine's records.",
)
