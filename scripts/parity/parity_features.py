"""Run every setting that docs/search.md maps in plumb and in transformers or CTranslate2, on t5-small.

    python scripts/parity/parity_features.py [--model FOLDER] [--work FOLDER] [CASE...]

A search passes if the whole n-best list of every sentence has the peer's tokens and scores, and
sampling if it draws each first token as often as the peer does. The script also reports how many of
the peer's lists differ from its plain search, which shows that the feature took effect. The peers'
outputs are kept in the work folder. The exit status is 1 if a case fails, or a row has no case.
"""

import argparse
import hashlib
import json
import math
import re
import shlex
import subprocess
import sys
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Any

import ctranslate2
import torch
import transformers
from feature_cases import ALWAYS, CASES, CHOICES, DRAWS, MAX_LEN, PREFIX, SENTENCES, WIDTH, Case, Settings
from parity import ROOT, SCORE_TOLERANCE, folder_of, run_json

DECODER_ONLY = "distilbert/distilgpt2"  # for guidance, which transformers offers for no other kind

# Hypotheses as tokens and score, or under sampling as a first token and its share of the draws.
Hypotheses = list[tuple[list[int], float]]
Lists = list[Hypotheses]


class Streamer:
    """Collects what transformers streams."""

    def __init__(self) -> None:
        self.tokens: list[int] = []

    def put(self, tokens: torch.Tensor) -> None:
        self.tokens += tokens.flatten().tolist()

    def end(self) -> None:
        del self.tokens[0]  # the prompt


def shares(firsts: list[int]) -> Hypotheses:
    return [([token], count / len(firsts)) for token, count in Counter(firsts).most_common()]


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
        words = sorted(set(self.pieces(" ".join(CHOICES))))
        (converted / "vmap.txt").write_text("\t" + " ".join(words) + "\n", encoding="utf-8")
        return ctranslate2.Translator(str(converted), compute_type="float32", intra_threads=1)

    def ids(self, text: str) -> list[int]:
        """Return the tokens of text, without the end token."""
        return list(self.tokenizer.encode(text, add_special_tokens=False))

    def pieces(self, text: str) -> list[str]:
        return list(self.tokenizer.convert_ids_to_tokens(self.ids(text)))

    def resolve(self, name: str, value: Any, source: torch.Tensor) -> Any:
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
        if name == "logits_processor":
            return [transformers.EncoderRepetitionPenaltyLogitsProcessor(value, source)]
        if name == "stopping_criteria":
            return [lambda rows, _: torch.tensor([value in text for text in self.tokenizer.batch_decode(rows)])]
        if name == "forced_bos_token_id":
            return self.ids(value)[0]
        return self.ids(value) if name.endswith("suppress_tokens") else Streamer() if name == "streamer" else value

    def encode(self, request: Any, name: str = "") -> Any:
        """Return a request to parityhook with its words as tokens."""
        if isinstance(request, dict):
            return {key: self.encode(value, key) for key, value in request.items()}
        if isinstance(request, list):
            return [self.encode(item) for item in request]
        return self.ids(request) if isinstance(request, str) and name not in ("Recipe", "Text") else request

    def run_guided(self, settings: Settings, index: int) -> Hypotheses:
        folder = folder_of(DECODER_ONLY, self.work)
        model: Any = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
        tokenizer: Any = transformers.AutoTokenizer.from_pretrained(folder)
        prompt = tokenizer(PREFIX + SENTENCES[index], return_tensors="pt")
        out = model.generate(**prompt, **settings, return_dict_in_generate=True, output_scores=True)
        steps = model.compute_transition_scores(out.sequences, out.scores, normalize_logits=True)
        return [(out.sequences[0, prompt.input_ids.shape[1] :].tolist(), float(steps.mean()))]

    def run_transformers(self, case: Case, index: int) -> Hypotheses:
        settings, source = case.settings, self.tokenizer(PREFIX + SENTENCES[index], return_tensors="pt")
        if "guidance_scale" in settings:
            return self.run_guided(settings, index)
        if "labels" in settings:
            labels = [*self.ids(settings["labels"][index]), 1]
            return [(labels, -len(labels) * float(self.model(**source, labels=torch.tensor([labels])).loss))]
        given: Settings = {"num_beams": WIDTH, "num_return_sequences": WIDTH, "tokenizer": self.tokenizer}
        given |= {name: self.resolve(name, value, source.input_ids) for name, value in settings.items()}
        forced = len(self.ids(settings.get("decoder_input_ids", "")))
        if "max_length" not in given:
            given["max_new_tokens"] = 1 if case.check == "shares" else given.get("max_new_tokens", MAX_LEN) - forced
        out = self.model.generate(**source, **given, return_dict_in_generate=True, output_scores=True)
        if case.check == "shares":
            return [([token], p) for token, p in enumerate(out.scores[0][0].softmax(-1).tolist()) if p > 0]
        if given["num_beams"] == 1:
            steps = self.model.compute_transition_scores(out.sequences, out.scores, normalize_logits=True)
            tokens = given["streamer"].tokens if "streamer" in given else out.sequences[0, 1:].tolist()
            return [(tokens, float(steps.mean()))]
        lengths = (out.beam_indices >= 0).sum(dim=1) + forced
        first = 1 + forced if isinstance(case.plumb, dict) else 1  # as a prompt they are no part of the output
        rows = zip(out.sequences, lengths, out.sequences_scores, strict=True)
        return [(tokens[first : 1 + length].tolist(), float(score)) for tokens, length, score in rows]

    def run_ctranslate2(self, case: Case, index: int) -> Hypotheses:
        source, to_ids = [[*self.pieces(PREFIX + SENTENCES[index]), "</s>"]], self.tokenizer.convert_tokens_to_ids
        if "labels" in case.settings:
            scored = self.translator.score_batch(source, [self.pieces(case.settings["labels"][index])])[0]
            return [(to_ids(scored.tokens), sum(scored.log_probs))]
        given: Settings = {"beam_size": WIDTH, "num_hypotheses": WIDTH}
        given |= {"max_decoding_length": MAX_LEN, "min_decoding_length": 0, **case.settings}
        streamed: list[int] = []
        if "target_prefix" in given:
            given["target_prefix"] = [self.pieces(given["target_prefix"])]
        if "suppress_sequences" in given:
            given["suppress_sequences"] = [self.pieces(words) for words in given["suppress_sequences"]]
        if "callback" in given:
            given["callback"] = lambda step: bool(streamed.append(step.token_id))  # type: ignore[func-returns-value]
        if case.check == "shares":
            ctranslate2.set_random_seed(1)
            given |= {"num_hypotheses": DRAWS["ctranslate2"], "max_decoding_length": 1}
        out = self.translator.translate_batch(source, **given, return_scores=True, return_end_token=True)[0]
        if case.check == "shares":
            return shares([to_ids(pieces)[0] for pieces in out.hypotheses])
        return [(streamed or to_ids(pieces), score) for pieces, score in zip(out.hypotheses, out.scores, strict=True)]

    def lists(self, case: Case) -> Lists:
        """Return the peer's output, from the work folder if nothing it depends on has changed."""
        version = transformers.__version__ if case.peer == "transformers" else ctranslate2.__version__
        asked = [case.peer, version, case.settings, isinstance(case.plumb, dict), SENTENCES[: case.sentences]]
        key = json.dumps([*asked, PREFIX, CHOICES, WIDTH, MAX_LEN])
        path = self.work / f"feature-{hashlib.sha256(key.encode()).hexdigest()[:12]}.json"
        if not path.exists():
            run = self.run_transformers if case.peer == "transformers" else self.run_ctranslate2
            with torch.inference_mode():
                path.write_text(json.dumps([run(case, i) for i in range(case.sentences)]))
        lists: Lists = json.loads(path.read_text())
        return lists


def command_of(case: Case, peers: Peers) -> list[str | Path]:
    if isinstance(case.plumb, dict):
        request = peers.encode(case.plumb)
        request["Options"] = {"Width": WIDTH, "NBest": WIDTH, "MaxLen": MAX_LEN, **request.get("Options", {})}
        folder = folder_of(DECODER_ONLY, peers.work) if "DecoderOnly" in request else peers.folder
        sources = [PREFIX + sentence for sentence in SENTENCES[: case.sentences]]
        return [peers.work / "parityhook", folder, json.dumps(request), *sources]
    flags = [str(peers.work / "choices.txt") if word == "CHOICES" else word for word in shlex.split(case.plumb)]
    usual = {"-width": WIDTH, "-max-len": MAX_LEN} | ({} if "labels" in case.settings else {"-n-best": WIDTH})
    flags += [f"{flag}={value}" for flag, value in usual.items() if flag not in flags]
    return [peers.work / "plumb", "generate", "-json", "-model", peers.folder, "-prefix", PREFIX, *flags]


def run_plumb(case: Case, peers: Peers) -> Lists:
    lists: Lists = [[] for _ in range(case.sentences)]
    for line in run_json(command_of(case, peers), SENTENCES[: case.sentences]):
        lists[line["line"] - 1].append((line["tokens"], line["score"]))
    return [shares([tokens[0] for tokens, _ in drawn]) for drawn in lists] if case.check == "shares" else lists


def tokens_of(hypotheses: Hypotheses) -> list[list[int]]:
    return [tokens for tokens, _ in hypotheses]


def gap(case: Case, got: Hypotheses, want: Hypotheses) -> float:
    """Return the largest difference in a score or a share, which is infinite where the tokens differ."""
    if case.check == "shares":
        ours, theirs = ({tokens[0]: share for tokens, share in drawn} for drawn in (got, want))
        if case.peer == "transformers" and not ours.keys() <= theirs.keys():
            return math.inf
        return max(abs(ours.get(token, 0) - theirs.get(token, 0)) for token in ours | theirs)
    if tokens_of(got) != tokens_of(want):
        return math.inf
    return max(abs(a[1] - b[1]) for a, b in zip(got, want, strict=True)) if case.check == "scores" else 0


def compare(name: str, peers: Peers) -> bool:
    case = CASES[name]
    # Four standard errors of a share of one half.
    limit = 2 / math.sqrt(DRAWS.get(case.peer, DRAWS["plumb"])) if case.check == "shares" else SCORE_TOLERANCE
    wanted, plain = peers.lists(case), peers.lists(Case("", peer=case.peer))
    gaps = []
    for sentence, want, got in zip(SENTENCES, wanted, run_plumb(case, peers), strict=False):
        if (difference := gap(case, got, want)) < limit:
            gaps.append(difference)
        else:
            print(f"  {sentence}\n    {case.peer}: {want[:8]}\n    plumb: {got[:8]}")
    changed = sum(tokens_of(a) != tokens_of(b)[: len(a)] for a, b in zip(wanted, plain, strict=False))
    print(
        f"{name}: {len(gaps)} of {case.sentences} equal {case.peer}'s in their {case.check},",
        f"within {max(gaps, default=0):.0e}; the feature changed {changed}",
        flush=True,
    )
    return len(gaps) == case.sentences


def rows_without_a_case() -> list[str]:
    """Return the peers' settings in the page's last section that no case gives to a peer."""
    page = (ROOT / "docs/search.md").read_text(encoding="utf-8")
    section = page[page.index("## Coming from") :]
    cells = [cell for line in section.splitlines() if line.startswith("| `") for cell in line.split("|")[2:]]
    named = {name for cell in cells for name in re.findall(r"`([a-z_]+)`", cell)}
    return sorted(named - ALWAYS - {name for case in CASES.values() for name in case.settings})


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
    if missing := rows_without_a_case():
        print("docs/search.md has no case for", ", ".join(missing))
    return 0 if all(results) and not missing else 1


if __name__ == "__main__":
    sys.exit(main())
