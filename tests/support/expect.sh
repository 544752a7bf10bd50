# shellcheck shell=bash
# What the tests that are shell scripts share.

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# expect_error TEXT COMMAND...
expect_error() {
    local text=$1 output
    shift
    if output=$("$@" 2>&1); then fail "'$*' succeeded: $output"; fi
    [[ $output == *"$text"* ]] || fail "'$*' did not say '$text': $output"
}
