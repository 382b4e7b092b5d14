#!/bin/sh
# Checks that a module outside the repository can build each adapter at the last commit, from a clone
# and from a git URL.
#
# There an adapter's replace directive does not count, and plumb comes at the version that its go.mod
# requires. If that has become too old, commit what the adapter needs, and run this with -pin to require
# that commit.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
module=github.com/plumb/plumb
adapters="llamacpp onnx"
commit=$(git -C "$root" rev-parse HEAD)

if [ "${1:-}" = -pin ]; then
	stamp=$(TZ=UTC git -C "$root" show --no-patch --format=%cd --date=format-local:%Y%m%d%H%M%S HEAD)
	for adapter in $adapters; do
		go -C "$root/adapter/$adapter" mod edit -require "$module@v0.0.0-$stamp-$(printf %.12s "$commit")"
	done
	exit
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
git clone --quiet --no-tags "$root" "$scratch/clone"

# Other modules come from this machine's cache where they can. Only the way to plumb differs.
GOPROXY="file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)"
export GOPROXY GOMODCACHE="$scratch/modules" GOFLAGS="-modcacherw -trimpath" GOSUMDB=off GOWORK=off
export GOPRIVATE=$module GIT_ALLOW_PROTOCOL=file
export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="url.file://$scratch/clone.insteadOf" GIT_CONFIG_VALUE_0="https://$module"

for adapter in $adapters; do
	for way in clone url; do
		mkdir "$scratch/$adapter-$way"
		cd "$scratch/$adapter-$way"
		go mod init example.com/trial 2>/dev/null
		printf 'package trial\n\nimport _ "%s"\n' "$module/adapter/$adapter" >trial.go
		if [ $way = clone ]; then
			go mod edit -replace "$module=$scratch/clone" \
				-replace "$module/adapter/$adapter=$scratch/clone/adapter/$adapter"
		else
			go get "$module/adapter/$adapter@$commit"
		fi
		go mod tidy
		go build .
		echo "ok	$adapter by $way"
	done
done
