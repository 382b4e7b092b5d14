"""Look for differences from transformers, in random tiny checkpoints of every family.

    python scripts/parity/differential.py [--draws 500] [--first 0] [--work WORK]

A draw's number seeds its configuration, weights, generation settings and layout of
files. Each stays in WORK with transformers' outputs, so a run that was stopped goes on,
and a second costs only plumb's share. The exit status is 1 if tokens or scores differ,
or plumb warns of anything.
"""

import argparse
import gc
import hashlib
import json
import random
import re
import sys
import warnings
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
import transformers
from plumb_search import ROOT, search

sys.path.append(str(ROOT / "scripts/fixtures"))
import tiny_models as tiny
from tiny_models import Settings, coin

TEXTS = ["The mason checks the wall.", "Rain!", "We walked along the river until the light was gone."]
SCORE_TOLERANCE = 1e-3


def draw_generation(rng: random.Random, decoder_only: bool, likely: list[int], ends: list[int], vocab: int) -> Settings:
    """Draw settings that name tokens which the model would write."""
    others = [token for token in likely if token not in [*ends, likely[0]]] or [vocab - 1]  # the first may be forced
    prompt = 45 if decoder_only else 1  # at least the longest prompt
    settings: Settings = {"num_beams": rng.choice([1, 2, 3, 4, 6]), "forced_eos_token_id": None}
    settings |= rng.choice([{"max_new_tokens": rng.randint(7, 14)}, {"max_length": prompt + rng.randint(7, 14)}])
    optional = {
        "min_length": rng.randint(0, 6) + (rng.choice([0, 15]) if decoder_only else 0),
        "min_new_tokens": rng.randint(0, 6),
        "no_repeat_ngram_size": rng.randint(1, 3),
        "encoder_no_repeat_ngram_size": rng.randint(1, 2),
        "repetition_penalty": rng.choice([0.8, 1.2, 2.0]),
        "renormalize_logits": True,
        "bad_words_ids": [[rng.choice(others)], likely[1:3], ends[:1]][: rng.randint(1, 3)],
        "suppress_tokens": [rng.choice(others), vocab + 5],
        "begin_suppress_tokens": others[:2],
        "sequence_bias": [[[max(rng.choice(likely), 1)], rng.choice([-2.0, -0.5, 0.5])]],
        "forced_eos_token_id": rng.choice(ends),
    }
    if settings["num_beams"] > 1:
        optional |= {"length_penalty": rng.choice([0.0, 0.6, 2.0, -0.5]), "early_stopping": rng.choice([True, "never"])}
    if not decoder_only:
        optional["forced_bos_token_id"] = rng.choice([token for token in range(vocab) if token not in others])
    return settings | {field: value for field, value in optional.items() if coin(rng, 0.3)}


def draw_stops(rng: random.Random, written: str) -> Settings:
    """Draw stop strings from a text that the model would write."""
    written = re.sub("<0x..>", "\ufffd", written)  # transformers spells out mT5's bytes, which plumb decodes
    stretches = [written[i : i + n] for n in (2, 3, 5) for i in range(len(written) - n + 1)]
    stretches = [stretch for stretch in stretches if "\ufffd" not in stretch]
    if not stretches or not coin(rng, 0.3):
        return {}
    return {"stop_strings": rng.choice([rng.choice(stretches), rng.choices(stretches, k=2)])}


def save(model: Any, rng: random.Random, folder: Path) -> None:
    """Save in one of the ways in which checkpoints come."""
    model.to(rng.choice([torch.float32, torch.float16, torch.bfloat16]))
    layout = rng.choice(["whole", "whole", "shards", "torch", "own head"])
    model.save_pretrained(folder, max_shard_size="20KB" if layout == "shards" else "1GB")
    whole = folder / "model.safetensors"
    if layout == "torch":
        whole.unlink()
        torch.save(model.state_dict(), folder / "pytorch_model.bin")
    elif layout == "own head":
        tensors = safetensors.torch.load(whole.read_bytes())
        tensors["lm_head.weight"] = torch.randn_like(model.lm_head.weight) / 2
        safetensors.torch.save_file(tensors, whole, {"format": "pt"})
    if coin(rng):
        tiny.edit_json(folder / "config.json", tiny.spell_rope_as_before)
    if coin(rng, 0.2):
        generation = folder / "generation_config.json"
        tiny.edit_json(folder / "config.json", lambda config: config.update(json.loads(generation.read_text())))
        generation.unlink()


def prepare(number: int, folder: Path) -> Settings:
    """Return a draw's job for plumb, with transformers' outputs."""
    record = folder / "draw.json"
    if not record.exists():
        rng, name = random.Random(number), list(tiny.FAMILIES)[number % len(tiny.FAMILIES)]
        family, model = tiny.FAMILIES[name], tiny.draw(name, rng, folder)
        likely = tiny.add_likely_end(name, model, rng, TEXTS[0])
        ends = model.generation_config.eos_token_id
        settings = draw_generation(rng, family.decoder_only, likely, ends, model.config.vocab_size)
        tokenizer = tiny.tokenizer_of(name)[0]
        spelled = [token for token in likely if token < len(tokenizer)]  # a model's vocabulary may be padded
        settings |= draw_stops(rng, tokenizer.decode(spelled, skip_special_tokens=True))
        model.generation_config.update(**settings)
        model.generation_config._from_model_config = False
        save(model, rng, folder)

        saved = tiny.auto_class(name).from_pretrained(folder, dtype=torch.float32)
        job = {"family": name, "model": str(folder), "decoder_only": family.decoder_only}
        job |= {"from": "en", "to": "de"} if family.languages else {}
        job |= {
            "inputs": [{"text": text} for text in TEXTS],
            "no_copy": settings.get("encoder_no_repeat_ngram_size", 0),
        }
        job["wanted"] = [tiny.generate(name, saved, text, tokenizer=tokenizer) for text in TEXTS]
        partial = folder / "draw.partial"
        partial.write_text(json.dumps(job))
        partial.rename(record)
    result: Settings = json.loads(record.read_text())
    return result


def recipe() -> str:
    """Name what the draws depend on, so that stale ones are not used."""
    scripts = [Path(__file__), *sorted((ROOT / "scripts/fixtures").glob("tiny_*.py"))]
    digest = hashlib.sha256(b"".join(script.read_bytes() for script in scripts))
    return f"{transformers.__version__}-{digest.hexdigest()[:8]}"


def differences(job: Settings, reply: Settings) -> list[str]:
    if reply["error"]:
        return [reply["error"]]
    found = [w for w in reply["warnings"] or [] if not w.startswith("encoder_no_repeat_ngram_size")]  # the job sets it
    for (ids, [want]), got in zip(job["wanted"], reply["outputs"], strict=True):
        if got["input"] != ids:
            found.append(f"input: transformers {ids}, plumb {got['input']}")
        elif got["tokens"] != want["tokens"] or abs(got["score"] - want.get("score", got["score"])) > SCORE_TOLERANCE:
            found.append(f"transformers {want}, plumb {got['tokens']} at {got['score']:.6f}")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description="Look for differences from transformers in random checkpoints.")
    parser.add_argument("--draws", type=int, default=500)
    parser.add_argument("--first", type=int, default=0, help="the number of the first draw")
    parser.add_argument("--work", type=Path, default=ROOT / ".cache/parity")
    args = parser.parse_args()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    warnings.simplefilter("ignore")
    work, numbers = args.work.resolve(), range(args.first, args.first + args.draws)
    torch.set_num_threads(1)  # the models are too small for more
    gc.freeze()
    folder = work / "draws" / recipe()
    jobs = [prepare(number, folder / str(number)) for number in numbers]
    differing = 0
    for number, job, reply in zip(numbers, jobs, search(jobs, work), strict=True):
        if found := differences(job, reply):
            differing += 1
            print(f"draw {number}, {job['family']}:", *found, sep="\n  ")
    print(f"{differing} of {len(jobs)} draws differ")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
