#!/bin/bash
# usage: tools/install.sh build|demo|test|lint|fuzz|windows|wine|packages...
# Installs what those jobs need and this machine lacks, or names it when it cannot.
set -euo pipefail
cd "$(dirname "$0")/.."

fail() {
    printf 'error: %s\n next: %s\n' "$1" "$2" >&2
    exit 1
}

# The packages of some lists, less those whose second word is a program that is already on PATH.
wanted() {
    local package program
    sed 's/#.*//' "$@" | while read -r package program; do
        if [ -n "$package" ] && ! { [ -n "$program" ] && on_machine "$program"; }; then
            echo "$package"
        fi
    done | sort -u
}

on_machine() {
    local found
    found=$(command -v "$1") && [[ $found != "$PWD"/build/tools/* ]]
}

debian() {
    local packages missing sudo=()
    mapfile -t packages < <(wanted "$@")
    if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
        echo "note: there is no apt here; install your system's match for: ${packages[*]}" >&2
        return
    fi
    mapfile -t missing < <(printf '%s\n' "${packages[@]}" | grep -vxFf <(
        dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p'))
    [ ${#missing[@]} -gt 0 ] || return 0
    if [ "$(id -u)" != 0 ]; then
        sudo -n true 2>/dev/null ||
            fail "missing packages: ${missing[*]}" "sudo apt-get install ${missing[*]}"
        sudo=(sudo -n)
    fi
    echo "installing ${missing[*]}"
    "${sudo[@]}" apt-get -qq update
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 \
        install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Slurm's programs must be of the same release as its plugins, which are installed.
unpacked() {
    local packages archive release folder=build/unpacked
    command -v apt-get >/dev/null || return 0
    release=$(dpkg-query -W -f '${Version}' slurm-wlm-basic-plugins)
    mapfile -t packages < <(wanted tools/packages-unpacked.txt | sed "s/^slurm.*/&=$release/")
    [ "$(cat $folder/installed.txt 2>/dev/null)" != "${packages[*]}" ] || return 0
    echo "unpacking ${packages[*]} into $folder"
    rm -rf $folder
    mkdir -p $folder
    (cd $folder && apt-get -qq -o APT::Sandbox::User=root download "${packages[@]}") ||
        fail "cannot download: ${packages[*]}" "sudo apt-get update && sudo apt-get upgrade"
    for archive in "$folder"/*.deb; do
        dpkg-deb -x "$archive" $folder
        rm "$archive"
    done
    echo "${packages[*]}" >$folder/installed.txt
}

conda_forge() {
    local packages stamp=build/tools/installed.txt
    mapfile -t packages < <(wanted tools/conda-forge.txt)
    [ "$(cat $stamp 2>/dev/null)" != "${packages[*]}" ] || return 0
    command -v micromamba >/dev/null ||
        fail "micromamba is missing; it installs these from conda-forge: ${packages[*]}" \
            "install micromamba as its manual describes, and put it on PATH"
    echo "installing ${packages[*]} into build/tools"
    rm -rf build/tools
    micromamba create -y -q -p "$PWD/build/tools" -c conda-forge "${packages[@]}"
    echo "${packages[*]}" >$stamp
}

node_packages_are_current() {
    cmp -s "$1/package-lock.json" "$1/node_modules/installed.json"
}

# usage: node_packages FOLDER
node_packages() {
    node_packages_are_current "$1" && return
    echo "installing $1/package.json"
    PATH=$PATH:$PWD/build/tools/bin npm --prefix "$1" ci --ignore-scripts --no-audit --no-fund
    mkdir -p "$1/node_modules"
    cp "$1/package-lock.json" "$1/node_modules/installed.json"
}

# A source archive brings them along, and then needs no npm.
grammars() {
    node_packages_are_current tools/grammars && return
    command -v npm >/dev/null || debian tools/grammars/packages.txt
    node_packages tools/grammars
}

for job in "$@"; do
    case $job in
    build) debian tools/packages-build.txt; grammars ;;
    demo) debian examples/demo/packages.txt ;;
    test) debian tools/packages.txt examples/demo/packages.txt; unpacked; conda_forge; node_packages tools ;;
    lint) debian tools/packages-lint.txt examples/demo/packages.txt; conda_forge; node_packages tools ;;
    windows) debian tools/windows/packages.txt ;;
    wine) debian tests/windows/packages.txt ;;
    packages) debian tests/packages/packages.txt ;;
    fuzz) debian tests/fuzz/packages.txt ;;
    *) fail "unknown job '$job'" "choose build, demo, test, lint, fuzz, windows, wine or packages" ;;
    esac
done
