#!/bin/sh
# Runs the Python for the project's own scripts: the first that has pytest. The one on PATH is often
# a version manager's, which does not see the system's packages.
for python in /usr/bin/python3 python3; do
    if "$python" -c 'import importlib.util as u; exit(not u.find_spec("pytest"))' 2>/dev/null; then
        exec "$python" "$@"
    fi
done
exec python3 "$@"
