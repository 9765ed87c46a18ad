"""The operator's web page, served from inside the service."""

from sorter.panel.server import serving_panel

__all__ = ["serving_panel"]
