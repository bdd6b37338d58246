#!/bin/sh
# Installs a finished build under $DESTDIR$PREFIX. No installed file names the prefix, so the tree can move.
set -eu

if [ $# -ne 3 ] || [ -z "$3" ]; then
    echo "usage: scripts/install.sh TARGET BUILD_DIR PREFIX" >&2
    exit 2
fi
target=$1 build=$2 prefix=${DESTDIR:-}$3
root=$(cd "$(dirname "$0")/.." && pwd)
version=$("$root/scripts/version.sh")

for file in libmxfp4_tuned.a libmxfp4_tuned.so; do
    if [ ! -f "$build/$file" ]; then
        echo "install: $build/$file does not exist; run 'make lib TARGET=$target' first" >&2
        exit 1
    fi
done

install_template() {
    sed -e "s/@VERSION@/$version/" -e "s/@TARGET@/$target/" "$root/lib/packaging/$1.in" |
        install -D -m 644 /dev/stdin "$prefix/$2/$1"
}

install -D -m 644 "$root/lib/mxfp4.h" "$prefix/include/mxfp4.h"
install -D -m 644 "$build/libmxfp4_tuned.a" "$prefix/lib/libmxfp4_tuned.a"
# For Python. Beside the archive, -lmxfp4_tuned would pick it instead.
install -D -m 755 "$build/libmxfp4_tuned.so" "$prefix/lib/mxfp4_tuned/libmxfp4_tuned.so"
install_template mxfp4_tuned.pc lib/pkgconfig
install_template mxfp4_tuned-config.cmake lib/cmake/mxfp4_tuned
install_template mxfp4_tuned-config-version.cmake lib/cmake/mxfp4_tuned
echo "Installed mxfp4-tuned $version for $target in $prefix"
