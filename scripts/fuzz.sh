#!/usr/bin/env bash
# Runs every fuzz target in turn, on one worker.
#
#   scripts/fuzz.sh 2m            each target for two minutes
#   scripts/fuzz.sh 30s ./beam    only the targets of these packages
#
# Go keeps an input that fails under the package's testdata/fuzz, where go test
# then runs it. Commit it with the fix.
set -euo pipefail
cd "$(dirname "$0")/.."

duration=${1:?usage: scripts/fuzz.sh DURATION [PACKAGE...]}
shift
failed=()
while read -r package folder; do
	mapfile -t targets < <(grep -hos '^func Fuzz\w*' "$folder"/*_test.go | cut -d' ' -f2)
	for target in "${targets[@]}"; do
		echo "== $package $target"
		go test "$package" -vet=off -run '^$' -fuzz "^$target\$" -fuzztime "$duration" -fuzzminimizetime 100x -parallel 1 </dev/null ||
			failed+=("$package $target")
	done
done < <(go list -f '{{.ImportPath}} {{.Dir}}' "${@:-./...}")

if ((${#failed[@]} > 0)); then
	printf 'failed: %s\n' "${failed[@]}" >&2
	exit 1
fi
