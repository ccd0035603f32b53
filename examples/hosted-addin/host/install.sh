#!/bin/sh
# Gives each year of the stand-in host the manifest that an installer would leave.
set -eu
for year in 2024 2027; do
    mkdir -p "${HOST_HOME:?name a scratch folder}/$year"
    cp "$(dirname "$0")/addins.xml" "$HOST_HOME/$year/"
done
