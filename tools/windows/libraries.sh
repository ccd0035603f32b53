#!/bin/bash
# usage: tools/windows/libraries.sh PREFIX OPTIMISATION
# Cross-builds the libraries that proctor links, as archives with pkg-config files, from Debian's
# sources. It builds only what PREFIX lacks, and runs a library's own set-up only where it must.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tools/windows/common.sh
. tools/windows/common.sh
here=$PWD/tools/windows
prefix=$(realpath -m "$1")
flags=("$2" -ffunction-sections -DNDEBUG -w)

# usage: archive NAME FLAG... -- SOURCE...
archive() {
    local name=$1 own=()
    while shift && [ "$1" != -- ]; do own+=("$1"); done
    printf '%s\0' "${@:2}" | xargs -0 -P "$(nproc)" -n 1 $host-gcc -c "${flags[@]}" "${own[@]}"
    $host-ar rcs "$prefix/lib/lib$name.a" ./*.o
}

# usage: describe VERSION LIBS [CFLAGS]    Writing this file marks the library as done.
describe() {
    printf 'Name: %s\nDescription: for Windows\nVersion: %s\nLibs: %s\nCflags: %s\n' "$module" "$1" \
        "-L\${pcfiledir}/.. $2" "-I\${pcfiledir}/../../include ${3:-}" >"$prefix/lib/pkgconfig/$module.pc"
}

version() {
    dpkg-parsechangelog -l "$source/debian/changelog" -S Version | sed 's/^.*://; s/[-+].*//'
}

build_libpcre2-8() {
    cp "$source/src/config.h.generic" config.h
    cp "$source/src/pcre2.h.generic" "$prefix/include/pcre2.h"
    cp "$source/src/pcre2_chartables.c.dist" pcre2_chartables.c
    local parts
    mapfile -t parts < <(sed -n '/^COMMON_SOURCES/,/^$/s/.*\(src.*\.c\).*/\1/p' "$source/Makefile.am")
    archive pcre2-8 -I. "-I$prefix/include" "-I$source/src" -DHAVE_CONFIG_H -DHAVE_MEMMOVE \
        -DPCRE2_CODE_UNIT_WIDTH=8 -DPCRE2_STATIC -DSUPPORT_UNICODE -DSUPPORT_JIT -- \
        "${parts[@]/#/$source/}" pcre2_chartables.c
    describe "$(version)" -lpcre2-8 -DPCRE2_STATIC
}

build_glib-2.0() {
    sed -n 's/^char .*/&;/p' "$here/no_intl.c" >"$prefix/include/libintl.h"
    echo '#define LC_MESSAGES 1729' >>"$prefix/include/libintl.h"
    archive intl -- "$here/no_intl.c"
    # The set-up asks for these two, which only the parts that are not built here use.
    mkdir absent
    printf 'Name: absent\nDescription: unused\nVersion: 99\n' | tee absent/libffi.pc >absent/zlib.pc
    cat >cross.ini <<END
[binaries]
c = '$host-gcc'
ar = '$host-ar'
windres = '$host-windres'
pkgconfig = 'pkg-config'
[host_machine]
system = 'windows'
cpu_family = 'x86_64'
cpu = 'x86_64'
endian = 'little'
[properties]
skip_sanity_check = true
END
    # The core alone: the other parts' set-up takes long.
    sed -i -E "/^subdir\('(gobject|gthread|gmodule|gio|fuzzing|tools|docs.reference)'\)/d" \
        "$source/meson.build"
    PKG_CONFIG_LIBDIR=$PWD/absent:$prefix/lib/pkgconfig quietly meson setup out "$source" \
        --cross-file cross.ini --buildtype plain --default-library static -Dnls=disabled \
        -Dtests=false -Dglib_debug=disabled \
        "-Dc_args=${flags[0]} -ffunction-sections -DNVALGRIND -I$prefix/include" "-Dc_link_args=-L$prefix/lib"
    quietly ninja -C out glib/libglib-2.0.a
    # Its archive only points at the objects of its helpers.
    find out/glib -name '*.obj' -exec $host-ar rcs "$prefix/lib/libglib-2.0.a" {} +
    mkdir -p "$prefix/include/glib/deprecated"
    cp "$source/glib/glib.h" out/glib/glibconfig.h "$prefix/include"
    cp "$source"/glib/g*.h out/glib/g*.h "$prefix/include/glib"
    cp "$source"/glib/deprecated/*.h "$prefix/include/glib/deprecated"
    describe "$(version)" "-lglib-2.0 -lpcre2-8 -lintl -lws2_32 -lwinmm -lole32 -lshlwapi -luuid"
}

build_expat() {
    local lib=$source/expat/lib
    touch expat_config.h
    archive expat -I. -DXML_STATIC -DXML_DTD=1 -DXML_GE=1 -DXML_NS -DXML_CONTEXT_BYTES=1024 \
        -DBYTEORDER=1234 -- "$lib"/xml{parse,role,tok}.c
    cp "$lib"/expat{,_external}.h "$prefix/include"
    describe "$(version)" -lexpat -DXML_STATIC
}

build_json-c() {
    local name
    for name in FCNTL_H INTTYPES_H LIMITS_H LOCALE_H STDARG_H STDINT_H STDLIB_H STRING_H UNISTD_H \
        SYS_STAT_H SYS_TYPES_H DECL_INFINITY DECL_ISINF DECL_ISNAN DECL_NAN OPEN REALLOC SNPRINTF \
        STRDUP STRERROR STRNCASECMP STRTOLL STRTOULL VSNPRINTF ATOMIC_BUILTINS; do
        echo "#define HAVE_$name 1"
    done >config.h
    printf '#define %s\n' STDC_HEADERS 'SIZEOF_INT 4' 'SIZEOF_LONG 4' 'SIZEOF_LONG_LONG 8' \
        'SIZEOF_INT64_T 8' 'SIZEOF_SIZE_T 8' 'SIZEOF_SSIZE_T 8' >>config.h
    mkdir -p "$prefix/include/json-c"
    cp "$source"/*.h "$prefix/include/json-c"
    printf '#define JSON_C_HAVE_%s_H 1\n' INTTYPES STDINT >"$prefix/include/json-c/json_config.h"
    archive json-c -I. "-I$prefix/include/json-c" -DWIN32 -- "$source"/{arraylist,debug,linkhash}.c \
        "$source"/{printbuf,random_seed,strerror_override,json_object,json_tokener,json_util}.c
    describe "$(version)" -ljson-c "-I\${pcfiledir}/../../include/json-c"
}

build_yaml-0.1() {
    local major minor patch
    IFS=. read -r major minor patch < <(version)
    archive yaml "-I$source/include" -DYAML_DECLARE_STATIC "-DYAML_VERSION_MAJOR=$major" \
        "-DYAML_VERSION_MINOR=$minor" "-DYAML_VERSION_PATCH=$patch" \
        "-DYAML_VERSION_STRING=\"$(version)\"" -- "$source"/src/{api,parser,reader,scanner}.c
    cp "$source/include/yaml.h" "$prefix/include"
    describe "$(version)" -lyaml -DYAML_DECLARE_STATIC
}

build_sqlite3() {
    quietly make -f "$source/Makefile.linux-gcc" "TOP=$source" BCC=gcc sqlite3.c
    archive sqlite3 -DSQLITE_OMIT_LOAD_EXTENSION -- sqlite3.c
    cp sqlite3.h "$prefix/include"
    describe "$(version)" -lsqlite3
}

build_libxxhash() {
    archive xxhash -- "$source/xxhash.c"
    cp "$source/xxhash.h" "$prefix/include"
    describe "$(version)" -lxxhash
}

mkdir -p "$prefix"/{include,lib/pkgconfig}
# Each is a pkg-config module and its source package.
for library in libpcre2-8:pcre2 glib-2.0:glib2.0 expat:expat json-c:json-c yaml-0.1:libyaml \
    sqlite3:sqlite3 libxxhash:xxhash; do
    module=${library%:*}
    source=$sources/${library#*:}
    [ ! -f "$prefix/lib/pkgconfig/$module.pc" ] || continue
    echo "building $module for Windows"
    fetch "${library#*:}"
    rm -rf "$prefix/work"
    mkdir "$prefix/work"
    cd "$prefix/work"
    "build_$module"
    cd "$prefix"
    rm -rf work
done
