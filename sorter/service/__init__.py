"""The long-running process that systemd starts."""
