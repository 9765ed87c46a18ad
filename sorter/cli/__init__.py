"""The `sorter` command.

Each module here lists its `COMMANDS`, and imports anything heavy inside them, so that `--help`
answers at once.
"""

import importlib
import pkgutil
from typing import Any

import click

from drivers.faults import Fault
from models.errors import InputError


class _Sorter(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except Fault as fault:
            from sorter.alarms import describe

            raise click.ClickException(describe(fault.code, fault.detail)) from fault
        except BrokenPipeError:
            raise
        except OSError as error:
            remedy = "Check the path, its permissions and the free space."
            raise click.ClickException(f"{error}. {remedy}") from error


@click.group(cls=_Sorter, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cocoon-sorter")
def main() -> None:
    """Sort uncut silkworm cocoons by sex. New here? Try: sorter simulate"""


for _module in pkgutil.iter_modules(__path__):
    for _command in getattr(importlib.import_module(f"{__name__}.{_module.name}"), "COMMANDS", ()):
        main.add_command(_command)
