#!/bin/sh
# Files that a command leaves among the records must stay writable for the service.
umask 002
exec /opt/cocoon-sorter/current/bin/sorter "$@"
