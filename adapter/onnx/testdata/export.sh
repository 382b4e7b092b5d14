#!/bin/sh
# Writes the graphs in this folder, which are Optimum's exports of the tiny checkpoints
# that packages seq2seq and lm test with. It needs optimum-cli, from optimum-onnx 0.1.
set -eu
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# convert PACKAGE FAMILY TASK GRAPH...
convert() {
	package=$1 family=$2 task=$3
	shift 3
	# Without its tokenizer, a checkpoint that a newer transformers saved still loads.
	mkdir -p "$scratch/$family" "$family"
	cp "../../../$package/testdata/$family"/config.json "../../../$package/testdata/$family"/model* "$scratch/$family"
	optimum-cli export onnx --model "$scratch/$family" --task "$task-with-past" --dtype fp32 "$scratch/out"
	for graph; do
		gzip -9n <"$scratch/out/$graph.onnx" >"$family/$graph.onnx.gz"
	done
	rm -r "$scratch/out"
}

for family in t5 bart mbart-50; do
	convert seq2seq $family text2text-generation encoder_model decoder_model_merged
done
for family in llama-2 llama-3; do
	convert lm $family text-generation model
done
