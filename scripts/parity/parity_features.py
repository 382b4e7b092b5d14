"""Compare each deterministic feature of plumb's search with transformers or CTranslate2, on t5-small.

    python scripts/parity/parity_features.py [--model FOLDER] [--work FOLDER] [CASE...]

A case passes if the whole n-best list of every sentence has the peer's tokens and scores.
It also reports how many of the peer's lists differ from its plain search, which shows that
the feature took effect. The peers' outputs are kept in the work folder. The exit status is 1
if a case fails.
"""

import argparse
import hashlib
import json
import shlex
import subprocess
import sys
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import ctranslate2
import torch
import transformers
from parity import ROOT, SCORE_TOLERANCE, folder_of, run_json

PREFIX = "translate English to German: "
SENTENCES = [
    "The house is small.",
    "Thank you very much, and good night.",
    "The old man and the old dog like the old house.",
    "Anna met Peter in Berlin on Monday.",
    "Is the wall upright?",
    "No.",
]
CHOICES = ["Das Haus ist klein.", "Das Haus ist alt.", "Vielen Dank.", "Anna und Peter.", "Ist es wahr?", "Nein."]
START = "Ja, das"
WIDTH, MAX_LEN = 4, 32

# For each sentence, its hypotheses as tokens and score.
Lists = list[list[tuple[list[int], float]]]


@dataclass(frozen=True)
class Case:
    """Plumb's flags, and the peer's settings that should give the same output."""

    flags: str
    settings: dict[str, Any] = field(default_factory=dict)
    peer: str = "transformers"


# Words stand for their tokens in these settings; Peers.resolve encodes them.
CASES = {
    "plain": Case(""),
    "greedy": Case("-width 1 -n-best 1", {"num_beams": 1, "num_return_sequences": 1}),
    "length-penalty-0": Case("-length-penalty 0", {"length_penalty": 0.0}),
    "stop-heuristic": Case("-length-penalty 2", {"length_penalty": 2.0}),
    "stop-early": Case("-length-penalty 2 -stop early", {"length_penalty": 2.0, "early_stopping": True}),
    "stop-never": Case("-length-penalty 2 -stop never", {"length_penalty": 2.0, "early_stopping": "never"}),
    "stop-safe": Case("-length-penalty 2 -stop safe", {"length_penalty": 2.0, "early_stopping": "never"}),
    "min-len": Case("-min-len 13", {"min_new_tokens": 12}),
    "max-len": Case("-max-len 6", {"max_new_tokens": 6}),
    "force-end": Case("-max-len 6 -force-end", {"max_new_tokens": 6, "forced_eos_token_id": 1}),
    "no-repeat": Case("-no-repeat 1", {"no_repeat_ngram_size": 1}),
    "no-copy": Case("-no-copy 1", {"encoder_no_repeat_ngram_size": 1}),
    "repetition-penalty": Case("-repetition-penalty 5", {"repetition_penalty": 5.0}),
    "ban": Case("-ban Haus -ban 'Vielen Dank'", {"bad_words_ids": ["Haus", "Vielen Dank"]}),
    "bias": Case("-bias ist=-4 -bias sehr=2", {"sequence_bias": {"ist": -4.0, "sehr": 2.0}}),
    "choices": Case("-choices CHOICES", {"prefix_allowed_tokens_fn": CHOICES}),
    "start": Case(f"-length-penalty 0 -start '{START}'", {"length_penalty": 0.0, "decoder_input_ids": START}),
    "hook": Case("", {"encoder_repetition_penalty": 2.0}),
    "score": Case("-score CHOICES -length-penalty 0", {"labels": CHOICES}),
    "ct2-plain": Case("-stop ctranslate2", peer="ctranslate2"),
    "ct2-length-penalty-0": Case("-stop ctranslate2 -length-penalty 0", {"length_penalty": 0.0}, "ctranslate2"),
    "ct2-patience": Case(
        "-stop ctranslate2 -patience 3 -length-penalty 2", {"patience": 3.0, "length_penalty": 2.0}, "ctranslate2"
    ),
    "ct2-start": Case(f"-stop ctranslate2 -start '{START}'", {"target_prefix": START}, "ctranslate2"),
    "ct2-score": Case("-score CHOICES -length-penalty 0", {"labels": CHOICES}, "ctranslate2"),
}


class Peers:
    """Runs the cases in transformers and CTranslate2, loading each when it is first needed."""

    def __init__(self, folder: Path, work: Path) -> None:
        self.folder, self.work = folder, work
        self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder)

    @cached_property
    def model(self) -> Any:
        return transformers.AutoModelForSeq2SeqLM.from_pretrained(self.folder, dtype=torch.float32)

    @cached_property
    def translator(self) -> Any:
        converted = self.work / "t5-small-ct2"
        if not (converted / "model.bin").exists():
            ctranslate2.converters.TransformersConverter(str(self.folder)).convert(str(converted), force=True)
        return ctranslate2.Translator(str(converted), compute_type="float32", intra_threads=1)

    def ids(self, text: str) -> list[int]:
        """Return the tokens of text, without the end token."""
        return list(self.tokenizer.encode(text, add_special_tokens=False))

    def pieces(self, text: str) -> list[str]:
        return list(self.tokenizer.convert_ids_to_tokens(self.ids(text)))

    def resolve(self, name: str, value: Any) -> Any:
        """Return one of transformers' settings with its words as tokens."""
        if name == "bad_words_ids":
            return [self.ids(words) for words in value]
        if name == "sequence_bias":
            return [[self.ids(word), bias] for word, bias in value.items()]
        if name == "decoder_input_ids":
            return torch.tensor([[0, *self.ids(value)]])
        if name == "prefix_allowed_tokens_fn":
            paths = [[0, *self.ids(choice), 1] for choice in value]
            # It refuses an empty list, so its dead hypotheses are given the padding token.
            return lambda _, so_far: [p[len(so_far)] for p in paths if p[:-1][: len(so_far)] == so_far.tolist()] or [0]
        return value

    def run_transformers(self, settings: dict[str, Any], index: int) -> list[tuple[list[int], float]]:
        source = self.tokenizer(PREFIX + SENTENCES[index], return_tensors="pt")
        if "labels" in settings:
            labels = [*self.ids(settings["labels"][index]), 1]
            return [(labels, -len(labels) * float(self.model(**source, labels=torch.tensor([labels])).loss))]
        given = {"num_beams": WIDTH, "num_return_sequences": WIDTH, "max_new_tokens": MAX_LEN}
        given |= {name: self.resolve(name, value) for name, value in settings.items()}
        forced = len(self.ids(settings.get("decoder_input_ids", "")))
        given["max_new_tokens"] -= forced
        out = self.model.generate(**source, **given, return_dict_in_generate=True, output_scores=True)
        if given["num_beams"] == 1:
            steps = self.model.compute_transition_scores(out.sequences, out.scores, normalize_logits=True)
            return [(out.sequences[0, 1:].tolist(), float(steps.mean()))]
        lengths = (out.beam_indices >= 0).sum(dim=1) + forced
        rows = zip(out.sequences, lengths, out.sequences_scores, strict=True)
        return [(tokens[1 : 1 + length].tolist(), float(score)) for tokens, length, score in rows]

    def run_ctranslate2(self, settings: dict[str, Any], index: int) -> list[tuple[list[int], float]]:
        source, to_ids = [[*self.pieces(PREFIX + SENTENCES[index]), "</s>"]], self.tokenizer.convert_tokens_to_ids
        if "labels" in settings:
            scored = self.translator.score_batch(source, [self.pieces(settings["labels"][index])])[0]
            return [(to_ids(scored.tokens), sum(scored.log_probs))]
        given: dict[str, Any] = {"beam_size": WIDTH, "num_hypotheses": WIDTH}
        given |= {"max_decoding_length": MAX_LEN, "min_decoding_length": 0}
        given |= {name: [self.pieces(value)] if name == "target_prefix" else value for name, value in settings.items()}
        out = self.translator.translate_batch(source, **given, return_scores=True, return_end_token=True)[0]
        return [(to_ids(pieces), score) for pieces, score in zip(out.hypotheses, out.scores, strict=True)]

    def lists(self, case: Case) -> Lists:
        """Return the peer's output, from the work folder if nothing it depends on has changed."""
        version = transformers.__version__ if case.peer == "transformers" else ctranslate2.__version__
        key = json.dumps([case.peer, version, case.settings, PREFIX, SENTENCES, WIDTH, MAX_LEN])
        path = self.work / f"feature-{hashlib.sha256(key.encode()).hexdigest()[:12]}.json"
        if not path.exists():
            run = self.run_transformers if case.peer == "transformers" else self.run_ctranslate2
            with torch.inference_mode():
                path.write_text(json.dumps([run(case.settings, i) for i in range(len(SENTENCES))]))
        lists: Lists = json.loads(path.read_text())
        return lists


def run_plumb(case: Case, folder: Path, work: Path) -> Lists:
    flags = ["-width", str(WIDTH), "-max-len", str(MAX_LEN), "-prefix", PREFIX]
    if "labels" not in case.settings:
        flags += ["-n-best", str(WIDTH)]
    flags += [str(work / "choices.txt") if word == "CHOICES" else word for word in shlex.split(case.flags)]
    command: list[str | Path] = [work / "plumb", "generate", "-json", "-model", folder, *flags]
    if penalty := case.settings.get("encoder_repetition_penalty"):
        sources = [PREFIX + sentence for sentence in SENTENCES]
        command = [work / "parityhook", folder, str(penalty), str(WIDTH), str(MAX_LEN), *sources]
    lists: Lists = [[] for _ in SENTENCES]
    for line in run_json(command, SENTENCES):
        lists[line["line"] - 1].append((line["tokens"], line["score"]))
    return lists


def tokens_of(hypotheses: list[tuple[list[int], float]]) -> list[list[int]]:
    return [tokens for tokens, _ in hypotheses]


def compare(name: str, peers: Peers) -> bool:
    case = CASES[name]
    wanted, plain = peers.lists(case), peers.lists(Case("", peer=case.peer))
    gaps = []
    for sentence, want, got in zip(SENTENCES, wanted, run_plumb(case, peers.folder, peers.work), strict=True):
        if tokens_of(got) == tokens_of(want):
            gaps.append(max(abs(ours[1] - theirs[1]) for ours, theirs in zip(got, want, strict=True)))
        else:
            print(f"  {sentence}\n    {case.peer}: {want}\n    plumb: {got}")
    changed = sum(tokens_of(a) != tokens_of(b) for a, b in zip(wanted, plain, strict=True))
    print(
        f"{name}: {len(gaps)} of {len(SENTENCES)} lists equal {case.peer}'s, with scores",
        f"within {max(gaps, default=0):.0e}; the feature changed {changed}",
        flush=True,
    )
    return len(gaps) == len(SENTENCES) and max(gaps) < SCORE_TOLERANCE


def main() -> int:
    parser = argparse.ArgumentParser(description="Compare the features of plumb's search with its peers'.")
    parser.add_argument("--model", type=Path, help="a folder that holds t5-small; by default it is downloaded")
    parser.add_argument("--work", type=Path, default=ROOT / ".cache/parity")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    args = parser.parse_args()
    if unknown := set(args.cases) - set(CASES):
        parser.error(f"unknown case {min(unknown)}: want one of {', '.join(CASES)}")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    work = args.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    (work / "choices.txt").write_text("".join(choice + "\n" for choice in CHOICES), encoding="utf-8")
    subprocess.run(["go", "build", "-o", work, "./cmd/plumb", "./scripts/parity/parityhook"], cwd=ROOT, check=True)

    peers = Peers(args.model or folder_of("google-t5/t5-small", work), work)
    results = [compare(name, peers) for name in args.cases or CASES]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
