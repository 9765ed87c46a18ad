"""Where the simulator is put under the real drivers, and runs are scored against its truth."""
