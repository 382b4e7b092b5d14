#!/bin/sh
# Compares a real llama-server on loopback with package lm on the same weights: those of
# SmolLM2-135M-Instruct, and those of a tiny model with a SentencePiece vocabulary.
#
#	scripts/parity/llama-server.sh [FLAG ...]
#
# Any flags go to SmolLM2's server, in place of -np 4 and --slot-save-path. It needs Go, and
# what install-llama.sh needs. A second run only starts the servers.
set -eu

root=$(cd "$(dirname "$0")/../.." && pwd)
cache=${PLUMB_LLAMA_CACHE:-$root/.cache/llama}
[ $# -gt 0 ] || set -- -np 4 --slot-save-path "$cache"

"$root/scripts/parity/install-llama.sh"

cd "$root"

key=key-of-this-test-$$
log=$(mktemp)
server=
trap 'kill $server 2>/dev/null || :; rm -f "$log"' EXIT
trap 'exit 1' INT TERM

# against CHECKPOINT GGUF TESTS [FLAG ...] runs the tests of that name against one server.
against() {
	checkpoint=$1 gguf=$2 tests=$3
	shift 3
	echo "llama-server --model $gguf $*"
	: >"$log"
	# The cache is float32, like lm's, so that close hypotheses keep their order.
	"$cache/env/bin/llama-server" --model "$gguf" --host 127.0.0.1 --port 0 --api-key "$key" \
		--cache-type-k f32 --cache-type-v f32 --flash-attn off --threads 1 --no-warmup "$@" >"$log" 2>&1 &
	server=$!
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
	PLUMB_LLAMA_URL=$url PLUMB_LLAMA_KEY=$key PLUMB_LLAMA_CHECKPOINT=$checkpoint \
		go test -count 1 -v -run "^($tests)\$" -p 1 ./lm/remote ./internal/backend/backendtest
	kill $server
	wait $server || :
}

# Each slot gets 256 tokens, which is backendtest.Context.
tiny=$root/internal/backend/backendtest/testdata
against "$tiny" "$tiny/model.gguf" TestServedAsLocal --ctx-size 1024 -np 4
against "$tiny" "$tiny/model.gguf" TestServedAsLocal --ctx-size 1024 -np 4 --special
against "$tiny" "$tiny/model.gguf" TestLlamaSharedContext --ctx-size 256
against "$(cat "$cache/checkpoint")" "$cache/model.gguf" 'TestServedAsLocal|TestLlamaServer|TestLlamaCacheKeys' \
	--ctx-size 1024 "$@"
