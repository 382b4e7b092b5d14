"""Compare package lm with transformers on published checkpoints, token for token.

    python scripts/parity/parity_lm.py [--work WORK]

What transformers generates is kept in WORK, so a second run costs only plumb's
share. The exit status is 1 if any output differs.
"""

import argparse
import hashlib
import json
import sys
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import snapshot_download
from plumb_search import ROOT, search

GPT2, SMOLLM = "distilbert/distilgpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"
NEW_TOKENS, BATCH = 16, 10
SCORE_TOLERANCE = 1e-3

OPENINGS = [
    "The mason held a plumb line against the wall and",
    "Once the river had frozen over, the children",
    "In 1887, the town council voted to",
    'def median(values):\n    """Return the',
    "Dear Ms. Example,\n\nThank you for",
    "Q: Why is the sky blue?\nA:",
    "Ingredients:\n- 250 g flour\n- 2 eggs\n-",
    "Hello",
    " A prompt that starts with a space",
    "A prompt that ends with a space ",
    "SELECT name, COUNT(*) FROM orders WHERE",
    '{"city": "Oslo", "country":',
    "1, 1, 2, 3, 5, 8, 13,",
    "She said, “I’d rather not,” and",
    "Le café était fermé, alors nous sommes allés à",
    "Die Bäckerin öffnet früh, weil",
    "El niño preguntó: ¿dónde está",
    "Zażółć gęślą jaźń means",
    "Привет! Сегодня мы поговорим о",
    "今天天气很好，我们去",
    "東京から大阪までの新幹線は",
    "오늘 저녁에는 무엇을",
    "What a day 🎉🎉 we finally",
    "Family 👨‍👩‍👧 and flags 🇧🇷 are made of",
    "Tabs\tand\r\nline ends, then",
]
QUESTIONS = [
    "What is a plumb line for?",
    "Name three rivers in Europe.",
    "Write a haiku about rain.",
    "What is 17 + 25?",
    "Fix the grammar: me and him goes home.",
    "Write a Go function that adds two integers.",
    "Is a tomato a fruit? Answer yes or no.",
    "Summarize: The bridge closed on Monday for repairs and will open again in May.",
    "Translate to French: good morning.",
    "Why do cats purr?",
    "Give me a name for a bakery.",
    "List:\n1. apples\n2. pears\nWhat comes next?",
    "How do I boil an egg?",
    "Who wrote the Odyssey?",
    "Où se trouve la forêt de Brocéliande ?",
    "Wie spät öffnet die Bücherei?",
    "¿Cuántos años tiene un siglo?",
    "What does “naïve” mean?",
    "Что такое отвес?",
    "请用一句话介绍北京。",
    "「ありがとう」は英語で何ですか？",
    "안녕하세요, 이름이 뭐예요?",
    "What does 🦊 show?",
    "Reply with an emoji for joy 😀",
    "ok",
]


def chats() -> list[list[dict[str, str]]]:
    """Return the questions as conversations: alone, under a system prompt, and after earlier turns."""
    system = [{"role": "system", "content": "You answer in one short sentence."}]
    earlier = [
        {"role": "user", "content": "Hi, I’m new here 👋"},
        {"role": "assistant", "content": "Welcome! Ask away."},
    ]
    starts = [[], system, earlier, system + earlier + earlier]
    return [[*starts[i % 4], {"role": "user", "content": q}] for i, q in enumerate(QUESTIONS)]


def inputs_of(model: str) -> list[dict[str, Any]]:
    openings: list[dict[str, Any]] = [{"text": text} for text in OPENINGS]
    if model == GPT2:
        return openings + [{"text": q} for q in QUESTIONS]
    return openings + [{"chat": chat} for chat in chats()]


def generate(folder: Path, inputs: list[dict[str, Any]], width: int) -> list[dict[str, Any]]:
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder)
    model: Any = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    prompts = [
        tokenizer.apply_chat_template(given["chat"], add_generation_prompt=True).input_ids
        if "chat" in given
        else tokenizer(given["text"]).input_ids
        for given in inputs
    ]
    end, results = tokenizer.eos_token_id, {}
    order = sorted(range(len(prompts)), key=lambda i: len(prompts[i]))
    for start in range(0, len(order), BATCH):
        batch = order[start : start + BATCH]
        longest = len(prompts[batch[-1]])
        ids = torch.tensor([[end] * (longest - len(prompts[i])) + prompts[i] for i in batch])
        mask = torch.tensor([[0] * (longest - len(prompts[i])) + [1] * len(prompts[i]) for i in batch])
        settings = {"num_beams": width, "max_new_tokens": NEW_TOKENS, "attention_mask": mask, "pad_token_id": end}
        out = model.generate(ids, **settings, return_dict_in_generate=True, output_scores=True)
        for row, i in enumerate(batch):
            tokens = out.sequences[row, longest:].tolist()
            tokens = tokens[: tokens.index(end) + 1] if end in tokens else tokens
            score = float(out.sequences_scores[row]) if width > 1 else None
            text = tokenizer.decode(tokens, skip_special_tokens=True)
            results[i] = {"input": prompts[i], "tokens": tokens, "text": text, "score": score}
    return [results[i] for i in range(len(prompts))]


def reference(folder: Path, inputs: list[dict[str, Any]], width: int, work: Path) -> list[dict[str, Any]]:
    """Return generate's result, from the work folder if nothing it depends on has changed."""
    key = json.dumps([folder.name, inputs, width, NEW_TOKENS, transformers.__version__])
    path = work / f"lm-{hashlib.sha256(key.encode()).hexdigest()[:12]}.json"
    if not path.exists():
        path.write_text(json.dumps(generate(folder, inputs, width)))
    results: list[dict[str, Any]] = json.loads(path.read_text())
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description="Compare package lm with transformers.")
    parser.add_argument("--work", type=Path, default=ROOT / ".cache/parity")
    work = parser.parse_args().work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    cases = []
    for model in (GPT2, SMOLLM):
        folder = Path(
            snapshot_download(
                model, allow_patterns=["model.safetensors", "*.json", "merges.txt"], ignore_patterns="*/*"
            )
        )
        cases += [(model, folder, width, reference(folder, inputs_of(model), width, work)) for width in (1, 4)]

    jobs = [
        {"model": str(folder), "decoder_only": True, "inputs": inputs_of(model), "width": width, "max_len": NEW_TOKENS}
        for model, folder, width, _ in cases
    ]
    passed = True
    for (model, _, width, wanted), reply in zip(cases, search(jobs, work), strict=True):
        if reply["error"]:
            sys.exit(reply["error"])
        equal, gap = 0, 0.0
        for want, got in zip(wanted, reply["outputs"], strict=True):
            if all(got[key] == want[key] for key in ("input", "tokens", "text")):
                equal, gap = equal + 1, max(gap, abs(got["score"] - want["score"]) if width > 1 else 0)
            else:
                print(f"  transformers {want}\n  plumb        {got}")
        print(f"{model}, width {width}: {equal} of {len(wanted)} equal; scores differ by at most {gap:.1e}")
        passed &= equal == len(wanted) and gap < SCORE_TOLERANCE
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
