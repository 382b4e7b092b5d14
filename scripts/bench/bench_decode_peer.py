"""CTranslate2's side of bench_decode.py: one job on standard input, its reply on standard output."""

import json
import sys
import time
from pathlib import Path

# CTranslate2 imports these for its converters if they are there. They must not count as its memory.
sys.modules.update(dict.fromkeys(["torch", "transformers", "huggingface_hub"]))  # type: ignore[arg-type]

import ctranslate2  # noqa: E402


def main() -> None:
    job = json.load(sys.stdin)
    folder = Path(job["converted"])
    vocabulary: list[str] = json.loads((folder / "shared_vocabulary.json").read_text(encoding="utf-8"))
    sources = [[vocabulary[token] for token in source] for source in job["sources"]]

    start = time.perf_counter()
    precision = "int8" if job["int8"] else "float32"
    translator = ctranslate2.Translator(str(folder), compute_type=precision, intra_threads=job["threads"])
    load_seconds = time.perf_counter() - start

    def translate(batch: list[list[str]], min_len: int, max_len: int) -> list[list[str]]:
        results = translator.translate_batch(
            batch,
            target_prefix=[job["forced"]] * len(batch) if job["forced"] else None,
            max_batch_size=job["batch"],  # it sorts the inputs by length first
            beam_size=job["width"],
            length_penalty=0 if job["no_penalty"] else 1,
            min_decoding_length=max(min_len - 1, 0),  # it leaves the end token out
            max_decoding_length=max_len,
            return_end_token=True,
        )
        return [result.hypotheses[0] for result in results]

    translate([sources[0][-4:]], 0, 3)
    seconds, outputs = [], []
    for call in [sources] if job["batch"] > 1 else [[source] for source in sources]:
        start = time.perf_counter()
        outputs += translate(call, job["min_len"], job["max_len"])
        seconds.append(time.perf_counter() - start)

    ids = {token: i for i, token in enumerate(vocabulary)}
    tokens = [[ids[token] for token in output] for output in outputs]
    json.dump({"load_seconds": load_seconds, "seconds": seconds, "outputs": tokens}, sys.stdout)


if __name__ == "__main__":
    main()
