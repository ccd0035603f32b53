#!/bin/bash
# Gives the tests under Wine a real git and a real bash for Windows, in build/windows-tools. Git is
# cross-built from Debian's source, and bash is MSYS2's, from conda-forge.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tools/windows/common.sh
. tools/windows/common.sh
tools=$PWD/build/windows-tools
mkdir -p "$tools"

if [ ! -f "$tools/msys/Library/usr/bin/bash.exe" ]; then
    echo "installing bash for Windows"
    rm -rf "$tools/msys"
    quietly micromamba create -y -p "$tools/msys" --platform win-64 -c conda-forge m2-bash
fi
# Otherwise it looks for a domain controller to ask about the user.
printf '%s\n' 'passwd: files' 'group: files' >"$tools/msys/Library/etc/nsswitch.conf"
mkdir -p "$tools/msys/Library/tmp"

if [ ! -f "$tools/git/bin/git.exe" ]; then
    echo "building git for Windows"
    fetch git
    cd "$sources/git"
    make=(make "-j$(nproc)" uname_S=MINGW uname_R=3.0 MSYSTEM=MINGW64 "CC=$host-gcc" "AR=$host-ar"
        "RC=$host-windres -O coff" USE_LIBPCRE= USE_NED_ALLOCATOR= NEEDS_LIBICONV= NO_RUST=1
        HAVE_LIBCHARSET_H= NO_{ICONV,GETTEXT,CURL,OPENSSL,EXPAT,PERL,PYTHON,TCLTK}"=1"
        COMPUTE_HEADER_DEPENDENCIES=no LDFLAGS=-static)
    # Windows ignores the letter case of these names.
    for name in NTSecAPI Psapi tlHelp32; do
        echo "#include <${name,,}.h>" >compat/$name.h
    done
    # Its look at what kind of pipe its output is crashes under Wine.
    sed -i 's/-DDETECT_MSYS_TTY//' config.mak.uname
    # Nearly all the time would go to reading windows.h for each file.
    echo '#include "git-compat-util.h"' >first.h
    quietly "${make[@]}" CFLAGS=-w first.h.gch \
        --eval "first.h.gch: ; \$(CC) \$(ALL_CFLAGS) -x c-header first.h"
    quietly "${make[@]}" CFLAGS=-w git.exe \
        --eval '%.o: EXTRA_FIRST = -include first.h' --eval 'compat/%.o: EXTRA_FIRST =' \
        "compdb_args=\$(EXTRA_FIRST)"
    install -D git.exe "$tools/git/bin/git.exe"
fi
