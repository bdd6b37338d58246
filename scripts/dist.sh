#!/bin/bash
# Writes mxfp4-tuned-VERSION.tar.gz to dist/, or to the folder given, and prints its path.
# It holds the tracked files as they are now, and new ones in generated/: a table that was just tuned does
# not build without its results.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd -P)
name=mxfp4-tuned-$("$root/scripts/version.sh")
mkdir -p "${1:-$root/dist}"
archive=$(cd "${1:-$root/dist}" && pwd)/$name.tar.gz
cd "$root"

if [ "$(git rev-parse --show-toplevel 2>/dev/null)" = "$root" ]; then
    list_files() {
        git ls-files -z
        git ls-files -z --others --exclude-standard generated
    }
    date=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct)}
else # an unpacked archive
    list_files() {
        find . \( -path ./build -o -path ./dist -o -name __pycache__ -o -name '.*_cache' \) -prune \
            -o -type f ! -name "$name.tar.gz*" -printf '%P\0' | LC_ALL=C sort -z
    }
    date=${SOURCE_DATE_EPOCH:-$(stat -c %Y lib/mxfp4.h)}
fi

trap 'rm -f "$archive.part"' EXIT
list_files | tar --create --null --files-from=- --transform="s,^,$name/,S" \
    --mtime="@$date" --owner=0 --group=0 --numeric-owner --mode=u+w,go-w,a+rX | gzip -n >"$archive.part"
mv "$archive.part" "$archive"
echo "$archive"
