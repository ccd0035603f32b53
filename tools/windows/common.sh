# shellcheck shell=bash
# What the scripts that cross-build for Windows share. They run from the repository's root.

# shellcheck disable=SC2034
host=x86_64-w64-mingw32
sources=$PWD/build/windows-sources

# usage: fetch PACKAGE
# Unpacks Debian's source of a package, with Debian's fixes, into $sources/PACKAGE. It asks the
# machine's own mirrors, and changes nothing in the machine's apt.
fetch() {
    [ ! -d "$sources/$1" ] || return 0
    local state=$sources/apt list
    local apt=(apt-get -qq -o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Cache=$state"
        -o "Dir::Etc::SourceParts=$state/parts" -o "Dir::State::Lists=$state/lists"
        -o "APT::Sandbox::User=$(id -un)")
    if [ -z "${apt_is_fresh:-}" ]; then
        mkdir -p "$state"/{parts,lists/partial}
        for list in /etc/apt/sources.list /etc/apt/sources.list.d/{debian,ubuntu}.sources; do
            [ -f "$list" ] || continue
            sed -E '/^deb-src /d; s/^deb /deb-src /; s/^Types:.*/Types: deb-src/' "$list" \
                >"$state/parts/${list##*/}"
        done
        "${apt[@]}" update
        apt_is_fresh=yes
    fi
    rm -rf "$sources/unpacking"
    mkdir "$sources/unpacking"
    (cd "$sources/unpacking" && "${apt[@]}" source --only-source --download-only "$1" &&
        dpkg-source -q --no-check -x ./*.dsc tree >/dev/null)
    mv "$sources/unpacking/tree" "$sources/$1"
    rm -rf "$sources/unpacking"
}

# usage: quietly COMMAND...    Shows the end of its output only if it fails.
quietly() {
    local log
    log=$("$@" 2>&1) || { tail -n 40 <<<"$log" >&2; return 1; }
}
