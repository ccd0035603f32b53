#!/bin/sh
# Prints the Python for the project's own scripts: the first that has pytest and xdist. The one on
# PATH is often a version manager's, which does not see the system's packages.
for python in /usr/bin/python3 python3; do
    if "$python" -c 'import pytest, xdist' 2>/dev/null; then
        echo "$python"
        exit
    fi
done
# They are not installed yet, and apt will install them for this one.
if command -v apt-get >/dev/null; then echo /usr/bin/python3; else echo python3; fi
