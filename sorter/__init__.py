"""The application: control loop, records, panel, service and command line."""
