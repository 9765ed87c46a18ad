"""The SQLite file that holds every record of one machine."""
