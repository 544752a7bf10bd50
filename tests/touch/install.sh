# shellcheck shell=bash
# Installs the build in $1 into a temporary folder, works there, and points pkg-config at it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$(realpath "$1")
CC=$(sed -n 's/^CMAKE_C_COMPILER:[A-Z]*=//p' "$build/CMakeCache.txt")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
cmake --install "$build" --prefix "$work/prefix" >/dev/null
PKG_CONFIG_PATH=$(find "$work/prefix" -type d -name pkgconfig)
export root CC PKG_CONFIG_PATH
