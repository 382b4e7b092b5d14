#!/bin/sh
# Installs the peers, and prints the ratios of docs/results.md.
#
#	scripts/ratios.sh DATA                           all of them, in about 40 minutes
#	scripts/ratios.sh DATA 't5-small/width4/full'    the search step, and these cases of decoding
#
# With --commit COMMIT after DATA, decoding is timed beside that commit too.
# docs/papers.md describes DATA. Run nothing else meanwhile.
set -eu

data=$(cd "${1:?usage: scripts/ratios.sh DATA [CASE...]}" && pwd)
shift
cd "$(dirname "$0")/.."
scripts/install-peers.sh >&2
python=.cache/peers/bin/python
"$python" scripts/bench/bench_step.py --rounds 15
echo
"$python" scripts/bench/bench_decode.py --data "$data" --work .cache/bench "$@"
echo
scripts/bench/build-llama.sh "$python" .cache/bench/llama >&2
"$python" scripts/bench/bench_lm.py --data "$data" --work .cache/bench "$@"
