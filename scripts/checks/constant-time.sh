#!/usr/bin/env bash
# Shows, on the optimised build, that no branch or address depends on a secret.
# docs/constant-time.md describes the method and its limits.
set -euo pipefail
cd "$(dirname "$0")/../.."

fail() {
    echo "constant-time: $*" >&2
    exit 1
}

if [[ $(uname -m) != x86_64 ]]; then
    echo "SKIPPED constant-time: secrets are marked for Valgrind on x86-64 only"
    exit 0
fi

# Every value that the libraries declassify is in the documentation, with the same reason.
python3 - <<'EOF'
import re
import sys
from pathlib import Path

source = "\n".join(
    path.read_text()
    for crate in ("curves", "crypto")
    for path in Path(f"crates/hecate-{crate}/src").rglob("*.rs")
    if path.name != "secret.rs"
)
calls = re.findall(r"\bdeclassify(?:_in_place)?\(", source)
reasons = re.findall(r'\bdeclassify(?:_in_place)?\([^;"]*?,\s*"([^"]+)"', source)
if len(calls) != len(reasons):
    sys.exit("constant-time: each declassify call must spell out its reason")
page = Path("docs/constant-time.md").read_text().partition("## Declassified values")[2]
listed = set(re.findall(r"^\| `([^`]+)` \|", page, re.MULTILINE))
if listed != set(reasons):
    sys.exit(f"constant-time: the code and docs/constant-time.md differ on {listed ^ set(reasons)}")
EOF

# With the wheel's features, so that this is the very code that the wheel has.
cargo build --locked --release --package hecate-crypto --package hecate-py \
    --features hecate-py/its --example constant_time
program=${CARGO_TARGET_DIR:-target}/release/examples/constant_time
reported=99
memcheck() {
    valgrind --quiet --error-exitcode=$reported --leak-check=no "$program" "$@"
}

# A leak of this kind must end in Valgrind's status and its message.
control() {
    local report status=0
    report=$(memcheck "$backend" "$suite" "$1" 2>&1) || status=$?
    [[ $status == "$reported" && $report == *"$2"* ]] ||
        fail "the leaky $1 of $suite on $backend was not reported"
}

backends=$(memcheck backends)
[[ $backends == portable* ]] || fail "Valgrind runs no back end"
[[ $backends == *avx2* ]] || echo "SKIPPED constant-time on avx2: Valgrind cannot run it here"
for backend in $backends; do
    for suite in hecc2 hecc2-full hecc3; do
        memcheck "$backend" "$suite" || fail "$suite on $backend failed: see the report above"
        control branch "Conditional jump or move depends on uninitialised value"
        control address "Use of uninitialised value"
        echo "$suite on $backend: no leak, and both controls were caught"
    done
done
