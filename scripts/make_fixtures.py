"""Write the test checkpoints, and what transformers computes with them.

    python scripts/make_fixtures.py

Each folder of seq2seq/testdata gets a tiny random model and an expected.json.
internal/tokenizer/testdata gets a tokenizer in each layout of files, with the same.
"""

import io
import itertools
import json
import shutil
import string
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import sentencepiece
import tokenizers
import torch
import transformers
from fixture_text import ENGLISH, GERMAN, HARD
from sentencepiece import sentencepiece_model_pb2

ROOT = Path(__file__).resolve().parent.parent
hf: Any = transformers  # its lazily imported classes have no usable types

SOURCES = [
    "The mason checks the wall.",
    "Rain!",
    "We walked along the river until the light was gone, and then we turned back to the bridge.",
    "Who left the gate open?",
]
TARGET = "Die Maurerin prüft."

# A sample of NFKC, whose whole character map would take 230 kB in each file.
RULES = {
    **dict.fromkeys("\t\n\r\u00a0\u2009\u200b\u2028\u2029\u2581\u3000\ufeff\u0085", " "),
    **dict.fromkeys("\x01\x1b\x1c\x7f", ""),
    **{"e\u0301": "é", "u\u0308": "ü", "e\u0323": "\u1eb9", "e\u0323\u0302": "\u1ec7"},
    **{"\ufb01": "fi", "\u2026": "...", "\u2122": "TM", "\u00a8": " \u0308", "\uff4c": "l"},
}


def train_unigram(text: str, size: int, **settings: Any) -> bytes:
    def code_points(s: str) -> str:
        return " ".join(f"{ord(c):X}" for c in s)

    model = io.BytesIO()
    with tempfile.NamedTemporaryFile("w", suffix=".tsv") as rules:
        rules.writelines(f"{code_points(a)}\t{code_points(b)}\n" for a, b in RULES.items())
        rules.flush()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(text.splitlines()),
            model_writer=model,
            vocab_size=size,
            character_coverage=1.0,
            normalization_rule_tsv=rules.name,
            num_threads=1,
            minloglevel=2,
            **settings,
        )
    proto = parse_unigram(model.getvalue())
    proto.normalizer_spec.ClearField("normalization_rule_tsv")  # the temporary file's name
    return bytes(proto.SerializeToString())


def parse_unigram(model: bytes) -> Any:
    return vars(sentencepiece_model_pb2)["ModelProto"].FromString(model)


def write_json(path: Path, value: object) -> None:
    path.write_text(json.dumps(value, separators=(",", ":")) + "\n")


def fresh(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def t5_tokenizer(folder: Path) -> Any:
    """Write spiece.model, as checkpoints saved before transformers 5 have it."""
    model = train_unigram(ENGLISH + GERMAN, 150, pad_id=0, eos_id=1, unk_id=2, bos_id=-1)
    (folder / "spiece.model").write_bytes(model)
    config = {"extra_ids": 3, "clean_up_tokenization_spaces": True}
    write_json(folder / "tokenizer_config.json", config)
    return hf.T5Tokenizer.from_pretrained(folder)


def bart_tokenizer(folder: Path) -> Any:
    """Write vocab.json and merges.txt."""
    trainer: Any = vars(tokenizers)["ByteLevelBPETokenizer"]()
    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    lines = (ENGLISH + GERMAN).splitlines() + ["aaaaa 000 ...    ."] * 3
    trainer.train_from_iterator(lines, 333, special_tokens=special, show_progress=False)
    trainer.save_model(str(folder))
    return hf.BartTokenizer.from_pretrained(folder)


def resave(tokenizer: Any, folder: Path) -> Any:
    """Replace the files of folder with tokenizer.json, as transformers 5 saves it."""
    tokenizer.save_pretrained(fresh(folder))
    return type(tokenizer).from_pretrained(folder)


def marian_tokenizer(folder: Path, size: int = 0, separate: bool = False) -> Any:
    """Write both SentencePiece models and vocab.json, padded with made-up words to size."""
    sides = {
        "source.spm": train_unigram(ENGLISH, 100, user_defined_symbols=["\ufb01ne", "he w"]),
        "target.spm": train_unigram(GERMAN, 100),
    }
    source, target = ([p.piece for p in parse_unigram(m).pieces[3:]] for m in sides.values())

    def write_vocab(name: str, pieces: list[str]) -> None:
        tokens = dict.fromkeys(["</s>", "<unk>", ">>de<<", *sorted(pieces)])
        words = ("▁" + "".join(w) for w in itertools.product(string.ascii_lowercase, repeat=4))
        while len(tokens) < size - 1:
            tokens[next(words)] = None
        write_json(folder / name, {token: i for i, token in enumerate([*tokens, "<pad>"])})

    for name, model in sides.items():
        (folder / name).write_bytes(model)
    write_vocab("vocab.json", source if separate else source + target)
    if separate:
        write_vocab("target_vocab.json", target)
    config = {"source_lang": "en", "target_lang": "de", "separate_vocabs": separate}
    write_json(folder / "tokenizer_config.json", config)
    return hf.MarianTokenizer.from_pretrained(folder)


def marian_model(vocab: int, **shape: int) -> Any:
    """Return a random model with the settings of the OPUS-MT checkpoints."""
    pad = vocab - 1
    config = hf.MarianConfig(
        vocab_size=vocab,
        activation_function="swish",
        scale_embedding=True,
        pad_token_id=pad,
        decoder_start_token_id=pad,
        eos_token_id=0,
        forced_eos_token_id=0,
        **shape,
    )
    model = hf.MarianMTModel(config)
    model.generation_config.update(num_beams=4, bad_words_ids=[[pad]], max_length=512)
    return model


def bart_shape(width: int, layers: tuple[int, int], heads: int, hidden: int) -> dict[str, int]:
    shape = {"d_model": width, "encoder_layers": layers[0], "decoder_layers": layers[1]}
    for side in ("encoder", "decoder"):
        shape |= {f"{side}_attention_heads": heads, f"{side}_ffn_dim": hidden}
    return shape


@torch.no_grad()
def randomize(model: Any, embedding_scale: float) -> None:
    """Give every parameter a part to play: transformers starts norms at 1 and biases at 0."""
    for name, p in model.named_parameters():
        if not p.requires_grad or (model.config.model_type == "marian" and "positions" in name):
            continue  # sinusoids, which are not saved
        if "norm" in name and name.endswith("weight"):
            p.normal_(1, 0.2)
        elif p.dim() == 1:
            p.normal_(0, 0.1)
        elif any(part in name for part in ("shared", "embed_", "lm_head", "relative")):
            p.normal_(0, embedding_scale)
        elif name.endswith(".q.weight"):  # T5 does not scale its attention scores
            p.normal_(0, 0.6 * p.shape[1] ** -0.5)
        else:
            p.normal_(0, 1.5 * p.shape[1] ** -0.5)
    if hasattr(model, "final_logits_bias"):
        model.final_logits_bias.normal_(0, 0.5)


@torch.no_grad()
def teach_to_end(model: Any, tokenizer: Any) -> None:
    """Make the end token resemble a likely one, so that beams end at many different lengths."""
    inputs = tokenizer(SOURCES, padding=True, return_tensors="pt")
    settings, rows = model.generation_config, model.eval().lm_head.weight
    noise = rows[settings.eos_token_id] / 2

    def search() -> Any:
        return model.generate(
            **inputs,
            num_return_sequences=settings.num_beams,
            return_dict_in_generate=True,
            output_scores=True,
        )

    def variety(token: int) -> int:
        rows[settings.eos_token_id] = rows[token] + noise
        return len({n for n in (search().beam_indices >= 0).sum(1).tolist() if n > 3})

    likely = set(search().sequences.flatten().tolist()) - {settings.eos_token_id}
    variety(max(sorted(likely), key=variety))


def save_opus_shape(folder: Path) -> None:
    """Save a random Marian model of the size of Helsinki-NLP/opus-mt-en-de, with a tokenizer.

    It all but never ends a sentence by itself, so give it a length.
    """
    torch.manual_seed(0)
    folder.mkdir(parents=True, exist_ok=True)
    vocab = len(marian_tokenizer(folder, size=58101))
    shape = bart_shape(512, (6, 6), heads=8, hidden=2048)
    model = marian_model(vocab, max_position_embeddings=512, **shape)
    randomize(model, embedding_scale=0.12)
    model.save_pretrained(folder)


def t5_config(**settings: Any) -> Any:
    shape = {"vocab_size": 157, "d_model": 24, "d_kv": 7, "num_heads": 3, "d_ff": 38}
    buckets = {"relative_attention_num_buckets": 8, "relative_attention_max_distance": 20}
    return hf.T5Config(**shape, **buckets, decoder_start_token_id=0, **settings)


def save_t5(folder: Path) -> None:
    """Float32 in shards, with the output layer tied to the embeddings."""
    tokenizer = t5_tokenizer(folder)
    model = hf.T5ForConditionalGeneration(t5_config(num_layers=2, num_decoder_layers=2))
    randomize(model, embedding_scale=1.5)
    model.generation_config.update(num_beams=4, max_length=16, repetition_penalty=1.5)
    teach_to_end(model, tokenizer)
    model.save_pretrained(folder, max_shard_size="60KB")


def save_flan_t5(folder: Path) -> None:
    """Bfloat16, gated, with an output layer of its own and fewer layers in the decoder."""
    tokenizer = resave(t5_tokenizer(folder), folder)
    config = t5_config(num_layers=3, num_decoder_layers=2, feed_forward_proj="gated-gelu", tie_word_embeddings=False)
    model = hf.T5ForConditionalGeneration(config)
    model.lm_head.weight = torch.nn.Parameter(torch.empty_like(model.shared.weight))
    randomize(model, embedding_scale=0.5)
    model.generation_config.update(num_beams=3, max_new_tokens=14, early_stopping="never", length_penalty=0.6)
    teach_to_end(model, tokenizer)
    model.to(torch.bfloat16).save_pretrained(folder)


def save_bart(folder: Path) -> None:
    """Float16, with settings of the kind that bart-large-cnn has."""
    tokenizer = bart_tokenizer(folder)
    shape = bart_shape(24, (2, 2), heads=4, hidden=38)
    config = hf.BartConfig(vocab_size=len(tokenizer), max_position_embeddings=70, **shape)
    model = hf.BartForConditionalGeneration(config)
    randomize(model, embedding_scale=0.5)
    model.generation_config.update(
        num_beams=4,
        early_stopping=True,
        forced_bos_token_id=0,
        forced_eos_token_id=2,
        length_penalty=2.0,
        min_length=6,
        max_length=20,
        no_repeat_ngram_size=3,
    )
    teach_to_end(model, tokenizer)
    model.half().save_pretrained(folder)


def save_marian(folder: Path) -> None:
    """Float32 in pytorch_model.bin, where the embeddings share one storage."""
    tokenizer = marian_tokenizer(folder)
    shape = bart_shape(24, (1, 2), heads=2, hidden=30)
    model = marian_model(len(tokenizer), max_position_embeddings=70, **shape)
    randomize(model, embedding_scale=0.4)
    model.generation_config.update(max_length=18)
    teach_to_end(model, tokenizer)
    model.save_pretrained(folder)
    (folder / "model.safetensors").unlink()
    state = {k: v for k, v in model.state_dict().items() if "embed_positions" not in k}
    torch.save(state, folder / "pytorch_model.bin")


@torch.no_grad()
def expected_of_model(folder: Path) -> list[dict[str, Any]]:
    """Run what was saved, in float32."""
    tokenizer = hf.AutoTokenizer.from_pretrained(folder)
    model = hf.AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=torch.float32)
    settings = model.generation_config
    target = tokenizer(text_target=TARGET).input_ids
    cases = []
    for i, source in enumerate(SOURCES):
        ids = tokenizer(source, return_tensors="pt").input_ids
        out = model.generate(
            ids,
            num_return_sequences=settings.num_beams,
            return_dict_in_generate=True,
            output_scores=True,
        )
        beams = []
        for sequence, parents, score in zip(out.sequences, out.beam_indices, out.sequences_scores, strict=True):
            tokens = sequence[1 : 1 + int((parents >= 0).sum())].tolist()
            text = tokenizer.decode(tokens, skip_special_tokens=True)
            beams.append({"tokens": tokens, "score": round(float(score), 6), "text": text})
        forced = target[: (len(target), 3, 3, 1)[i]]  # one whole target keeps the file small
        prefix = torch.tensor([[settings.decoder_start_token_id, *forced[:-1]]])
        logits = model(ids, decoder_input_ids=prefix).logits[0].double().round(decimals=5)
        cases.append(
            {
                "source": source,
                "source_ids": ids[0].tolist(),
                "target_ids": forced,
                "logits": logits.tolist(),
                "beams": beams,
            }
        )
    return cases


def expected_of_tokenizer(tokenizer: Any) -> dict[str, Any]:
    encoded = []
    for text in HARD + SOURCES + [TARGET, "a new word, renew words <sep> x<sep>y"]:
        source, target = tokenizer(text).input_ids, tokenizer(text_target=text).input_ids
        encoded.append({"text": text, "source": source, "target": target})
    size = len(getattr(tokenizer, "target_encoder", tokenizer))
    sequences = [case["target"] for case in encoded] + torch.randint(size, (20, 12)).tolist()
    decoded = [{"ids": s, "text": tokenizer.decode(s, skip_special_tokens=True)} for s in sequences]
    return {"encoded": encoded, "decoded": decoded}


def extended(tokenizer: Any) -> Any:
    """Add tokens, as fine-tuning often does."""
    tokenizer.add_tokens([hf.AddedToken("new word", single_word=True, normalized=False)])
    separator = hf.AddedToken("<sep>", lstrip=True, rstrip=True, special=True, normalized=False)
    tokenizer.add_tokens([separator], special_tokens=True)
    return tokenizer


def main() -> None:
    for save in (save_t5, save_flan_t5, save_bart, save_marian):
        torch.manual_seed(1)
        name = save.__name__.removeprefix("save_").replace("_", "-")
        folder = fresh(ROOT / "seq2seq/testdata" / name)
        save(folder)
        write_json(folder / "expected.json", expected_of_model(folder))

    layouts: dict[str, Callable[[Path], Any]] = {
        "t5-spiece": t5_tokenizer,
        "t5-json": lambda folder: resave(extended(t5_tokenizer(folder)), folder),
        "bart-merges": bart_tokenizer,
        "bart-json": lambda folder: resave(extended(bart_tokenizer(folder)), folder),
        "marian-joint": marian_tokenizer,
        "marian-separate": lambda folder: marian_tokenizer(folder, size=110, separate=True),
    }
    for name, write in layouts.items():
        folder = fresh(ROOT / "internal/tokenizer/testdata" / name)
        write_json(folder / "expected.json", expected_of_tokenizer(write(folder)))


if __name__ == "__main__":
    main()
