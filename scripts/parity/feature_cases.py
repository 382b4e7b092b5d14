"""The cases of parity_features.py: each setting in docs/search.md, beside what plumb is given for it.

Words stand for their tokens wherever tokens are wanted.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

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

DRAWS = {"plumb": 20_000, "ctranslate2": 600}

Settings = dict[str, Any]


@dataclass(frozen=True)
class Case:
    """Plumb's flags or a request to parityhook, and the peer's settings that should give the same output."""

    plumb: str | Settings
    settings: Settings = field(default_factory=dict)
    peer: str = "transformers"
    # What must agree: tokens with their scores, tokens alone, or how often each first token is drawn.
    check: Literal["scores", "tokens", "shares"] = "scores"
    sentences: int = len(SENTENCES)


GREEDY = {"num_beams": 1, "num_return_sequences": 1}
ONE = {"Width": 1, "NBest": 1}
CT2_GREEDY = {"beam_size": 1, "num_hypotheses": 1}


def options(**fields: Any) -> Settings:
    return {"Options": fields}


def recipe(name: str, *numbers: float, **rest: Any) -> Settings:
    return {"Recipe": name, "Numbers": numbers, **rest}


def drawing(sampling: Settings) -> Settings:
    return options(Sampling={"Seed": 1, **sampling}, NBest=DRAWS["plumb"], MaxLen=1)


def sampled(plumb: Settings, **settings: Any) -> Case:
    return Case(plumb, {"do_sample": True, "temperature": 2.0, "top_k": 0, **GREEDY, **settings}, check="shares")


def cut_off(name: str, value: float) -> Case:
    return sampled(recipe(name, 2, value, **drawing({})), **{name: value})


def ct2(settings: Settings, check: Literal["scores", "tokens"] = "scores", **request: Any) -> Case:
    """Return a case with CTranslate2's stopping rule, and bans that renormalise."""
    request["Options"] = {"Stop": 4, "Renormalize": True, **request.get("Options", {})}
    return Case(request, settings, "ctranslate2", check)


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
    "ban": Case(options(Banned=["Haus", "Vielen Dank"]), {"bad_words_ids": ["Haus", "Vielen Dank"]}),
    "bias": Case("-bias ist=-4 -bias sehr=2", {"sequence_bias": {"ist": -4.0, "sehr": 2.0}}),
    "choices": Case("-choices CHOICES", {"prefix_allowed_tokens_fn": CHOICES}),
    "start": Case(f"-length-penalty 0 -start '{START}'", {"length_penalty": 0.0, "decoder_input_ids": START}),
    "score": Case("-score CHOICES -length-penalty 0", {"labels": CHOICES}),
    "max-length": Case("-max-len 6", {"max_length": 7}),
    "min-length": Case("-min-len 13", {"min_length": 13}),
    "end-tokens": Case(options(EOS=[1, 5]), {"eos_token_id": [1, 5]}),
    "forced-start": Case("-start Ja", {"forced_bos_token_id": "Ja"}),
    "prompt": Case({"Prompt": START, **options(MaxLen=MAX_LEN - 3)}, {"decoder_input_ids": START}),
    "ban-end-token": Case(options(Banned=["Haus"]), {"bad_words_ids": ["Haus", "</s>"]}),
    "suppress": Case(options(Banned=["Haus", "ist"]), {"suppress_tokens": "Haus ist"}),
    "suppress-first": Case(options(BannedFirst="Das Der"), {"begin_suppress_tokens": "Das Der"}),
    "penalize-logits": Case(
        options(RepetitionPenalty=5, PenalizeLogits=True, **ONE), {"repetition_penalty": 5.0, **GREEDY}
    ),
    "renormalize": Case(
        options(Renormalize=True, MinLen=13, NoRepeat=2, RepetitionPenalty=2),
        {"renormalize_logits": True, "min_new_tokens": 12, "no_repeat_ngram_size": 2, "repetition_penalty": 2.0},
    ),
    "bias-sequence": Case(
        options(SequenceBias=[{"Tokens": "Haus ist", "Bias": -6}, {"Tokens": "Das Haus", "Bias": 1}]),
        {"sequence_bias": {"Haus ist": -6.0, "Das Haus": 1.0}},
    ),
    "source-penalty": Case(recipe("encoder_repetition_penalty", 2), {"encoder_repetition_penalty": 2.0}),
    "processor": Case(recipe("encoder_repetition_penalty", 3), {"logits_processor": 3.0}),
    "decay": Case(recipe("exponential_decay_length_penalty", 1, 1.02), {"exponential_decay_length_penalty": (1, 1.02)}),
    "decay-past-0": Case(
        recipe("exponential_decay_length_penalty", 2, 1.5, **options(**ONE)),
        {"exponential_decay_length_penalty": (2, 1.5), **GREEDY},
        check="tokens",
    ),
    "stop-strings": Case(recipe("stop_strings", Text="ist"), {"stop_strings": "ist"}),
    "stopping-criteria": Case(recipe("stop_strings", Text="und"), {"stopping_criteria": "und"}),
    "guidance": Case(
        recipe("guidance_scale", 2, DecoderOnly=True, **options(MaxLen=8, **ONE)),
        {"guidance_scale": 2.0, "max_new_tokens": 8, **GREEDY},
        sentences=3,
    ),
    "max-time": Case(recipe("max_time", **options(**ONE)), {"max_time": 1e-9, **GREEDY}),
    "streamer": Case(recipe("streamer", **options(**ONE)), {"streamer": True, **GREEDY}),
    "top-k": sampled(drawing({"Temperature": 2, "TopK": 5}), top_k=5),
    "top-p": sampled(drawing({"Temperature": 2, "TopK": 20, "TopP": 0.7}), top_k=20, top_p=0.7),
    "min-p": sampled(drawing({"Temperature": 2, "MinP": 0.1}), min_p=0.1),
    "typical-p": cut_off("typical_p", 0.2),
    "epsilon": cut_off("epsilon_cutoff", 0.003),
    "eta": cut_off("eta_cutoff", 0.3),
    "ct2-plain": Case("-stop ctranslate2", peer="ctranslate2"),
    "ct2-length-penalty-0": Case("-stop ctranslate2 -length-penalty 0", {"length_penalty": 0.0}, "ctranslate2"),
    "ct2-patience": Case(
        "-stop ctranslate2 -patience 3 -length-penalty 2", {"patience": 3.0, "length_penalty": 2.0}, "ctranslate2"
    ),
    "ct2-start": Case(f"-stop ctranslate2 -start '{START}'", {"target_prefix": START}, "ctranslate2"),
    "ct2-score": Case("-score CHOICES -length-penalty 0", {"labels": CHOICES}, "ctranslate2"),
    "ct2-max-len": ct2({"max_decoding_length": 6}, **options(MaxLen=6)),
    "ct2-min-len": ct2({"min_decoding_length": 12}, **options(MinLen=13)),
    "ct2-end-token": ct2({"end_token": [5]}, **options(EOS=[5])),
    "ct2-ban": ct2(
        {"suppress_sequences": ["Haus", "Vielen Dank"], "disable_unk": True},
        **options(Banned=["Haus", "Vielen Dank", "<unk>"]),
    ),
    "ct2-no-repeat": ct2({"no_repeat_ngram_size": 1}, **options(NoRepeat=1)),
    "ct2-repetition-penalty": ct2(
        {"repetition_penalty": 5.0, **CT2_GREEDY}, **options(RepetitionPenalty=5, PenalizeLogits=True, **ONE)
    ),
    "ct2-prefix-bias": ct2(
        {"target_prefix": START, "prefix_bias_beta": 0.3}, **recipe("prefix_bias_beta", 0.3, Tokens=START)
    ),
    "ct2-vmap": ct2({"use_vmap": True}, **recipe("use_vmap", Tokens=" ".join([*CHOICES, "<unk></s>"]))),
    "ct2-alternatives": ct2(
        {"return_alternatives": True, "beam_size": 1},
        "tokens",
        **recipe("return_alternatives"),
    ),
    "ct2-callback": ct2({"callback": True, **CT2_GREEDY}, **recipe("streamer", **options(**ONE))),
    "ct2-sampling": Case(
        drawing({"Temperature": 3, "TopK": 8, "TopP": 0.8}),
        {"sampling_temperature": 3.0, "sampling_topk": 8, "sampling_topp": 0.8, "beam_size": 1},
        "ctranslate2",
        "shares",
        sentences=1,
    ),
}

# What every case gives or reads, and so needs no case of its own.
ALWAYS = {"sequences_scores", "compute_transition_scores", "score_batch"}
