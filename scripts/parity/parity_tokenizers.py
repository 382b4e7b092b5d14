"""Compare plumb's token ids with the tokenizers library's, and its decoding with transformers'.

    python scripts/parity/parity_tokenizers.py --data DIR [MODEL ...]

Every line in wmt/ and wmt22/ must agree. So must hard and scrambled text, but where a tokenizer has
SentencePiece's character map: there the reference for such text is SentencePiece, if the model has its file.
For T5 the library runs the stages that transformers gives it, since flan-t5's tokenizer.json adds a token
for a trailing space that neither transformers nor SentencePiece does.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import sentencepiece
import tokenizers
from huggingface_hub import snapshot_download
from transformers import AutoTokenizer

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "scripts/fixtures"))
from fixture_text import HARD  # noqa: E402

MODELS = [
    "google-t5/t5-small",
    "google/flan-t5-small",
    "facebook/bart-large-cnn",
    "distilbert/distilgpt2",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "google-bert/bert-base-multilingual-cased",
    "FacebookAI/xlm-roberta-base",
]
FILES = ["config.json", "token*", "*tokens*.json", "vocab.*", "merges.txt", "spiece.model"]


def scrambled(count: int) -> list[str]:
    """Return random strings of the characters of the hard cases."""
    rng = random.Random(0)
    characters = sorted(set("".join(HARD))) + [" "] * 20
    return ["".join(rng.choices(characters, k=rng.randint(1, 20))) for _ in range(count)]


def sentencepiece_ids(folder: Path, special: dict[str, int], texts: list[str]) -> list[list[int]]:
    """Encode with T5's SentencePiece model itself, between the special tokens."""
    processor = sentencepiece.SentencePieceProcessor(model_file=str(folder / "spiece.model"))
    pattern = re.compile("(" + "|".join(map(re.escape, special)) + ")")

    def encode(part: str) -> list[int]:
        return [special[part]] if part in special else list(processor.encode(part))

    return [[i for part in pattern.split(text + "</s>") for i in encode(part)] for text in texts]


def compare(model: str, sets: dict[str, list[str]], program: Path) -> bool:
    folder = Path(model if Path(model).is_dir() else snapshot_download(model, allow_patterns=FILES))
    model_type = json.loads((folder / "config.json").read_text())["model_type"]
    wrapped: Any = AutoTokenizer.from_pretrained(folder)
    library: Any = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    if model_type == "t5":
        library = wrapped.backend_tokenizer
    library.no_padding()
    library.no_truncation()
    has_map = "Precompiled" in str(library.normalizer)
    passed = True
    for name, texts in sets.items():
        lines = "\n".join(map(json.dumps, texts)).encode()
        output = subprocess.run([program, folder, model_type], input=lines, stdout=subprocess.PIPE, check=True).stdout
        found = [json.loads(line) for line in output.splitlines()]
        ids = [f["ids"] for f in found]
        checks: dict[str, tuple[list[Any], list[Any]]] = {
            "tokenizers": (ids, [e.ids for e in library.encode_batch_fast(texts)]),
            "decoding": ([f["decoded"] for f in found], wrapped.batch_decode(ids, skip_special_tokens=True)),
        }
        if (folder / "spiece.model").exists():
            checks["SentencePiece"] = (ids, sentencepiece_ids(folder, wrapped.get_added_vocab(), texts))
        for check, (got, want) in checks.items():
            unequal = [t for t, a, b in zip(texts, got, want, strict=True) if a != b]
            binding = name == "wmt" or not (has_map and check == "tokenizers")
            print(f"{model}, {name}, {check}: {len(texts) - len(unequal)} of {len(texts)} equal", flush=True)
            for text in unequal[: 3 * binding]:
                print(f"  {text[:200]!a}")
            passed &= not (unequal and binding)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description="Compare plumb's tokenizers with the references.")
    parser.add_argument("--data", type=Path, required=True, help="the folder of wmt/ and wmt22/")
    parser.add_argument("models", nargs="*", metavar="MODEL", default=MODELS, help="names on the hub, or folders")
    args = parser.parse_args()
    paths = sorted(p for p in args.data.glob("wmt*/**/*") if p.is_file() and p.suffix != ".tsv")
    wmt = sorted({line for path in paths for line in path.read_text().split("\n")})
    sets = {"wmt": wmt, "hard": HARD + scrambled(2000), "one long line": [" ".join(wmt[:: len(wmt) // 1000])]}
    with tempfile.TemporaryDirectory() as work:
        program = Path(work) / "tokenids"
        subprocess.run(["go", "build", "-o", program, "./internal/model/tokenizer/tokenids"], cwd=ROOT, check=True)
        results = [compare(model, sets, program) for model in args.models]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
