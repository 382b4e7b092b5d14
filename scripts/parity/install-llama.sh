#!/bin/sh
# Installs llama.cpp and writes SmolLM2-135M-Instruct as a GGUF file, unless that is done.
# It needs micromamba, mamba or conda. $PLUMB_LLAMA_CACHE, by default .cache/llama, then holds:
#
#	env/        llama.cpp, with bin/llama-server and lib/
#	model.gguf  the model in float32
#	checkpoint  the path of the folder that it was made from
set -eu

root=$(cd "$(dirname "$0")/../.." && pwd)
cache=${PLUMB_LLAMA_CACHE:-$root/.cache/llama}

if [ ! -s "$cache/checkpoint" ] || [ ! -d "$(cat "$cache/checkpoint")" ]; then
	conda=$(command -v micromamba || command -v mamba || command -v conda) || {
		echo "$0: needs micromamba, mamba or conda to install llama.cpp" >&2
		exit 1
	}
	mkdir -p "$cache"
	"$conda" create --yes --quiet --prefix "$cache/env" --override-channels --channel conda-forge \
		'llama.cpp=9222=cpu*' python=3.12 pip
	"$cache/env/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile \
		--constraint "$root/scripts/requirements.txt" gguf huggingface_hub safetensors
	"$cache/env/bin/python" "$root/scripts/parity/write_gguf.py" "$cache/model.gguf" >"$cache/checkpoint.new"
	mv "$cache/checkpoint.new" "$cache/checkpoint"
fi
