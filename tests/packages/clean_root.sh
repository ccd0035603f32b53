#!/bin/bash
# usage: tests/packages/clean_root.sh PACKAGES_FOLDER
# As root: makes a bare Debian, and has an ordinary user judge the demo project there after each way
# of installing proctor. The clone is of the last commit.
set -euo pipefail
cd "$(dirname "$0")/../.."
packages=$(realpath "$1")
if [ "${2:-}" != inside ]; then
    # Its mounts and processes end with this namespace, before the root is removed.
    root=$(mktemp -d)
    trap 'rm -rf --one-file-system "$root"' EXIT
    unshare --mount --pid --fork "$0" "$packages" inside "$root"
    exit
fi
root=$3

as_root() {
    chroot "$root" env -i PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive "$@"
}

as_user() {
    as_root su - tester -c "set -e; $1"
}

add() {
    as_root apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}

# usage: judges NAME PROGRAM
# The demo's Python half has one failing test of three.
judges() {
    local status=0 output
    output=$(as_user "cd project && $2 run") || status=$?
    if [ $status != 1 ] || ! grep -q '^FAILED  2 passed, 1 failed' <<<"$output"; then
        printf '%s\nnot ok - %s\n' "$output" "$1"
        exit 1
    fi
    echo "ok - $1"
}

debootstrap --variant=minbase --include=git bookworm "$root" >/dev/null
chmod 755 "$root"
mount -t proc proc "$root/proc"
mount --rbind /dev "$root/dev"
echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/scratch"
# The machine's way to its mirrors.
cp /etc/hosts /etc/resolv.conf "$root/etc"
mkdir -p "$root/etc/ssl" "$root/packages"
cp -rL /etc/ssl/certs "$root/etc/ssl"
cp "$packages"/proctor[-._]* "$root/packages"
git clone -q --bare --no-hardlinks . "$root/packages/proctor.git"
as_root useradd -m -s /bin/bash tester
cp -r examples/demo/python "$root/home/tester/project"
as_root chown -R tester /home/tester /packages

as_user 'mkdir archive; tar -xf /packages/*-linux-*.tar.gz -C archive --strip-components 1
    archive/bin/proctor run -q -- true'
echo "ok - the archive runs with only git"
add python3-pytest
judges archive ../archive/bin/proctor

add "$(cd "$root" && echo ./packages/*.deb)"
judges deb proctor
as_root apt-get purge -y -qq proctor >/dev/null

# Debian has no .NET, so the machine's own is lent.
mkdir "$root/opt/dotnet"
mount --bind -o ro "$(dirname "$(realpath "$(command -v dotnet)")")" "$root/opt/dotnet"
as_user 'DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_CLI_TELEMETRY_OPTOUT=1 \
    /opt/dotnet/dotnet tool install -g proctor --source /packages >/dev/null'
judges "dotnet tool" ../.dotnet/tools/proctor

add make sudo
echo 'tester ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/tester"
as_user 'git clone -q file:///packages/proctor.git; cd proctor
    make demo >../demo.log 2>&1 && sudo cmake --install build >/dev/null || ! tail -30 ../demo.log'
judges "clone and README" proctor

as_user 'npm install -g --offline --prefix npm /packages/*.tgz >/dev/null'
judges npm ../npm/bin/proctor

as_root apt-get purge -y -qq npm >/dev/null
as_user 'mkdir source; tar -xf /packages/*-source.tar.gz -C source --strip-components 1'
unshare --net chroot "$root" su - tester -c 'make -C source >/dev/null'
judges "source archive, offline" ../source/build/proctor
