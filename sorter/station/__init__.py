"""A station's season: the one API behind the command line and the panel."""

from sorter.station.station import Station

__all__ = ["Station"]
