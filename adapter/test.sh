#!/bin/sh
# Installs llama.cpp and ONNX Runtime, and runs the adapters' tests on them.
#
#	adapter/test.sh [-published]
#
# With -published it also installs Optimum and PyTorch, exports t5-small and distilgpt2, writes
# t5-small as a GGUF file, and compares those with plumb's own engine.
# It needs Go, a C compiler, and micromamba, mamba or conda.
# What it installs is kept in $PLUMB_LLAMA_CACHE and $PLUMB_ONNX_CACHE, by default under .cache.
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
llama=${PLUMB_LLAMA_CACHE:-$root/.cache/llama}
onnx=${PLUMB_ONNX_CACHE:-$root/.cache/onnx}
python=$llama/env/bin/python
version=1.32.0

# make_folder FOLDER COMMAND... runs the command with a new folder as its last argument, unless FOLDER is there.
make_folder() {
	folder=$1
	shift
	[ ! -d "$folder" ] || return 0
	rm -rf "$folder.new"
	"$@" "$folder.new"
	mv "$folder.new" "$folder"
}

case ${1:-} in
'' | -published) ;;
*)
	echo "usage: $0 [-published]" >&2
	exit 2
	;;
esac

"$root/scripts/parity/install-llama.sh"
mkdir -p "$onnx"
make_folder "$onnx/runtime-$version" \
	"$python" -m pip install --quiet --disable-pip-version-check --root-user-action ignore --no-deps --no-compile \
	onnxruntime==$version --target
make_folder "$onnx/whisper-tiny" "$llama/env/bin/hf" download Xenova/whisper-tiny --quiet \
	--include '*.json' --include onnx/encoder_model.onnx --include onnx/decoder_model_merged.onnx --local-dir

if [ "${1:-}" = -published ]; then
	export_model() { # NAME TASK FOLDER
		if [ ! -x "$onnx/optimum/bin/optimum-cli" ]; then
			"$python" -m venv "$onnx/optimum"
			"$onnx/optimum/bin/pip" install --quiet 'optimum-onnx[onnxruntime]==0.1.*' sentencepiece
		fi
		"$onnx/optimum/bin/optimum-cli" export onnx --model "$1" --task "$2-with-past" "$3"
	}
	make_folder "$onnx/t5-small" export_model google-t5/t5-small text2text-generation
	make_folder "$onnx/distilgpt2" export_model distilbert/distilgpt2 text-generation
	t5=$("$python" -c 'import huggingface_hub as hub
print(hub.snapshot_download("google-t5/t5-small", allow_patterns=["*.json", "model.safetensors"]))')
	"$python" "$root/adapter/llamacpp/testdata/write_t5.py" "$t5" "$llama/t5-small.gguf"
	export PLUMB_ONNX_EXPORTS="$onnx" PLUMB_LLAMA_T5="$llama/t5-small.gguf"
fi

PLUMB_LLAMA_CHECKPOINT=$(cat "$llama/checkpoint")
PLUMB_ONNX_LIBRARY=$(ls "$onnx/runtime-$version"/onnxruntime/capi/libonnxruntime.*$version*)
export PLUMB_LLAMA_CHECKPOINT PLUMB_ONNX_LIBRARY PLUMB_WHISPER="$onnx/whisper-tiny"
export PLUMB_LLAMA_LIBRARY="$llama/env/lib" PLUMB_LLAMA_GGUF="$llama/model.gguf"

CGO_ENABLED=0 go -C "$root/adapter/llamacpp" test -count 1 ./...
go -C "$root/adapter/onnx" test -count 1 -p 1 ./...
