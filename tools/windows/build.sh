#!/bin/bash
# usage: tools/windows/build.sh FOLDER OPTIMISATION [CMAKE-OPTION...]
# Cross-builds FOLDER/proctor.exe, and first the libraries in FOLDER/libraries.
set -euo pipefail
cd "$(dirname "$0")/../.."
folder=$(realpath -m "$1")
tools/windows/libraries.sh "$folder/libraries" "$2"
export PKG_CONFIG_LIBDIR=$folder/libraries/lib/pkgconfig PKG_CONFIG_PATH=
cmake -S . -B "$folder" -G Ninja --log-level=WARNING --toolchain tools/windows/toolchain.cmake \
    -DCMAKE_BUILD_TYPE=None "-DCMAKE_C_FLAGS=$2" "${@:3}"
cmake --build "$folder"
