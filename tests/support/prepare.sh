# shellcheck shell=bash
# Points pkg-config at the build in $1, and moves to a temporary folder.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$(realpath "$1")
CC=$(sed -n 's/^CMAKE_C_COMPILER:[A-Z]*=//p' "$build/CMakeCache.txt")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
PKG_CONFIG_PATH=$build/lib/pkgconfig
# shellcheck source=tests/support/expect.sh
source "$root/tests/support/expect.sh"
export root CC PKG_CONFIG_PATH
