#!/bin/sh
# Runs package lm/remote against a real llama-server on loopback, and compares it
# with package lm on the same weights, SmolLM2-135M-Instruct's.
#
#	scripts/parity/llama-server.sh [FLAG ...]
#
# Any flags go to the server, in place of -np 4 and --slot-save-path. It needs Go, and
# micromamba, mamba or conda. llama.cpp and the GGUF file are kept in $PLUMB_LLAMA_CACHE, by
# default .cache/llama, so a second run only starts the server.
set -eu

root=$(cd "$(dirname "$0")/../.." && pwd)
cache=${PLUMB_LLAMA_CACHE:-$root/.cache/llama}
[ $# -gt 0 ] || set -- -np 4 --slot-save-path "$cache"

"$root/scripts/parity/install-llama.sh"

# The cache is float32, like lm's, so that close hypotheses keep their order.
key=key-of-this-test-$$
log=$cache/server.log
: >"$log"
"$cache/env/bin/llama-server" --model "$cache/model.gguf" --host 127.0.0.1 --port 0 --api-key "$key" \
	--ctx-size 2048 --cache-type-k f32 --cache-type-v f32 --threads 1 --no-warmup "$@" >"$log" 2>&1 &
server=$!
trap 'kill $server 2>/dev/null' EXIT
trap 'exit 1' INT TERM

tries=0
until url=$(grep -m 1 -o 'http://127\.0\.0\.1:[1-9][0-9]*' "$log"); do
	tries=$((tries + 1))
	if [ $tries -gt 120 ] || ! kill -0 $server 2>/dev/null; then
		tail -n 20 "$log" >&2
		echo "$0: the server did not start" >&2
		exit 1
	fi
	sleep 1
done

cd "$root"
PLUMB_LLAMA_URL=$url PLUMB_LLAMA_KEY=$key PLUMB_LLAMA_CHECKPOINT=$(cat "$cache/checkpoint") \
	go test -count 1 -v -run '^TestLlamaServer$' -p 1 ./lm/remote .
