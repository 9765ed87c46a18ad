"""Listening for browsers, on threads beside the control loop."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from flask import Flask
from waitress import create_server

from models.errors import InputError
from sorter.control.controller import Controller
from sorter.settings import Settings
from sorter.station import Station

if TYPE_CHECKING:
    from sorter.simulation.live import LiveSimulator


@contextmanager
def serving_panel(
    settings: Settings, station: Station, controller: Controller, simulator: "LiveSimulator | None"
) -> Iterator[None]:
    app = Flask(__name__)
    app.get("/")(lambda: {"state": controller.state})
    try:
        server = create_server(app, host="127.0.0.1", port=settings.panel.port)
    except OSError as error:
        raise InputError(
            "The panel cannot listen on port {port}: {cause}. Change panel.port.",
            port=settings.panel.port,
            cause=error.strerror,
        ) from None
    threading.Thread(target=server.run, name="panel", daemon=True).start()
    try:
        yield
    finally:
        server.close()
