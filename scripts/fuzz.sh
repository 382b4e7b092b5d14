#!/usr/bin/env bash
# Runs every fuzz target in turn, on one worker.
#
#   scripts/fuzz.sh 2m                        each target for two minutes
#   scripts/fuzz.sh 30s ./beam/... FuzzLoad   only these packages, and only targets of these names
#   scripts/fuzz.sh list                      name the targets, and run none
#
# A run that was stopped or failed goes on when it is repeated: a target that has
# passed, for the same duration and on the same code, is not run again. The record
# is .cache/fuzzed; delete it to start over.
#
# Go keeps an input that fails under the package's testdata/fuzz, where go test
# then runs it. Commit it with the fix.
set -euo pipefail
cd "$(dirname "$0")/.."

duration=${1:?usage: scripts/fuzz.sh DURATION|list [PACKAGE...] [TARGET...]}
shift
packages=() names=()
for argument; do
	if [[ $argument == Fuzz* ]]; then names+=("$argument"); else packages+=("$argument"); fi
done

targets=()
folders=$(go list -f '{{.Dir}}' "${packages[@]:-./...}")
while read -r folder; do
	while read -r _ name; do
		if [[ ${#names[@]} == 0 || " ${names[*]} " == *" $name "* ]]; then targets+=(".${folder#"$(pwd)"} $name"); fi
	done < <(grep -hos '^func Fuzz\w*' "$folder"/*_test.go)
done <<<"$folders"
for name in "${names[@]}"; do
	if [[ "${targets[*]} " != *" $name "* ]]; then
		echo "there is no target $name in ${packages[*]:-./...}" >&2
		exit 2
	fi
done
if [[ $duration == list ]]; then
	printf '%s\n' "${targets[@]}"
	exit
fi

record=.cache/fuzzed
mkdir -p .cache
touch "$record"
trap 'exit 130' INT TERM # an interrupted target reports a pass
failed=()
for target in "${targets[@]}"; do
	read -r package name <<<"$target"
	# The build's id changes with the code of the package, its tests and all that they import.
	code=$(go list -test -deps -export -f '{{.BuildID}}' "$package" | cksum)
	line="$target $duration ${code%% *}"
	if grep -qxF "$line" "$record"; then
		echo "== $target has passed"
		continue
	fi
	echo "== $target"
	if go test "$package" -vet=off -run '^$' -fuzz "^$name\$" -fuzztime "$duration" -fuzzminimizetime 100x -parallel 1 </dev/null; then
		echo "$line" >>"$record"
	else
		failed+=("$target")
	fi
done

if ((${#failed[@]} > 0)); then
	printf 'failed: %s\n' "${failed[@]}" >&2
	exit 1
fi
echo "${#targets[@]} targets passed"
