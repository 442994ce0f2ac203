#!/usr/bin/env bash
# tarball.sh BUILD OUT: packs the command line and the tracer, to run anywhere with no Qt and no root.
set -euo pipefail
name=$("$1/bin/pinscope" --version | tr ' ' -)-linux-$(uname -m)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
for component in cli bundled; do
    cmake --install "$1" --prefix "$stage/$name" --component $component --strip > /dev/null
done
mkdir -p "$2"
tar czf "$2/$name.tar.gz" --owner=0 --group=0 --numeric-owner -C "$stage" "$name"
echo "$2/$name.tar.gz"
