"""Time a BanditSum training step in plumb and in PyTorch, on one core.

Run it from the repository's root: python scripts/bench/bench_train.py

Both sides take the same made-up articles, of news length. plumb's step is all that Train does for a document:
tokenizing, ROUGE, sampling, the KL loss, both passes, clipping and Adam. PyTorch is given its token ids, its samples
and their rewards ready-made, and is timed in each of several arrangements, of which the fastest counts.
"""

import argparse
import itertools
import json
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

SIZES = {64: 64, 200: 100}  # hidden units to embedding size, as in BenchmarkStep
SAMPLES, PICKS, EXPLORATION, BETA = 20, 3, 0.1, 0.0095


@dataclass
class Article:
    ids: Tensor  # sentences x words, padded with 0
    lengths: Tensor
    draws: Tensor  # SAMPLES x PICKS
    advantages: Tensor
    target: Tensor


class BanditSum(nn.Module):
    def __init__(self, vocabulary: int, hidden: int, packed: bool) -> None:
        super().__init__()
        self.packed = packed
        self.embedding = nn.Embedding(vocabulary, SIZES[hidden], sparse=True)
        self.words = nn.LSTM(SIZES[hidden], hidden, batch_first=True, bidirectional=True)
        self.sentences = nn.LSTM(2 * hidden, hidden, num_layers=2, batch_first=True, bidirectional=True)
        self.decoder = nn.Sequential(nn.Linear(2 * hidden, hidden // 2), nn.Tanh(), nn.Linear(hidden // 2, 1))

    def forward(self, article: Article) -> Tensor:
        embedded = self.embedding(article.ids)
        if self.packed:
            words = nn.utils.rnn.pack_padded_sequence(embedded, article.lengths, batch_first=True, enforce_sorted=False)
            states, _ = nn.utils.rnn.pad_packed_sequence(self.words(words)[0], batch_first=True)
        else:  # over the padding, as the authors' code runs; this lets oneDNN fuse the layer
            states = self.words(embedded)[0] * (article.ids > 0)[..., None]
        vectors = states.sum(1) / article.lengths[:, None]
        return self.decoder(self.sentences(vectors[None])[0]).flatten().sigmoid().clamp(1e-6, 1 - 1e-6)


def loss(affinities: Tensor, article: Article) -> Tensor:
    picked = affinities[article.draws]
    mass_left = affinities.sum() - picked.cumsum(1) + picked
    chances = EXPLORATION / (len(affinities) - torch.arange(PICKS)) + (1 - EXPLORATION) * picked / mass_left
    divergence = nn.functional.kl_div((affinities / affinities.sum()).log(), article.target, reduction="sum")
    return BETA * divergence - (article.advantages * chances.log().sum(1)).mean()


def time_torch(articles: list[Article], vocabulary: int, hidden: int, packed: bool) -> float:
    """Return the milliseconds a step, once every article's shape has been met."""
    model = BanditSum(vocabulary, hidden, packed)
    table, *layers = model.parameters()
    optimizers = [torch.optim.SparseAdam([table], 3e-3), torch.optim.Adam(layers, 3e-4, (0.0, 0.999), fused=True)]

    def epoch() -> float:
        start = time.process_time()
        for article in articles:
            loss(model(article), article).backward()
            nn.utils.clip_grad_norm_(layers, 1.0, foreach=True)
            for optimizer in optimizers:
                optimizer.step()
                optimizer.zero_grad()
        return 1e3 * (time.process_time() - start) / len(articles)

    return min(epoch(), epoch())


def time_plumb(binary: Path, corpus: Path, hidden: int) -> float:
    command = [str(binary), "-test.run=^$", f"-test.bench=Step/^{hidden}$", "-test.cpu=1", f"-corpus={corpus}"]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return float(re.findall(r"([\d.]+) ms/step", output)[0])


def read_articles(corpus: Path) -> tuple[list[Article], int]:
    """Return the benchmark's articles, and the size of their vocabulary."""
    documents = [[sentence.split() for sentence in document] for document in json.loads(corpus.read_text())]
    words = sorted({word for sentence in itertools.chain(*documents) for word in sentence})
    numbers = {word: i + 1 for i, word in enumerate(words)}
    articles = []
    for document in documents:
        sentences = [torch.tensor([numbers[word] for word in sentence]) for sentence in document]
        articles.append(
            Article(
                ids=nn.utils.rnn.pad_sequence(sentences, batch_first=True),
                lengths=torch.tensor([len(sentence) for sentence in document]),
                draws=torch.ones(SAMPLES, len(document)).multinomial(PICKS),
                advantages=0.05 * torch.randn(SAMPLES),
                target=torch.rand(len(document)).softmax(0),
            )
        )
    return articles, 1 + len(words)


def main() -> None:
    argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter).parse_args()
    torch.manual_seed(1)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    with tempfile.TemporaryDirectory() as folder:
        binary, corpus = Path(folder, "banditsum.test"), Path(folder, "corpus.json")
        subprocess.run(["go", "test", "-c", "-o", str(binary), "./extractive/banditsum"], check=True)
        print(f"PyTorch {torch.__version__}, {torch.backends.cpu.get_cpu_capability()}; milliseconds a step\n")
        print("| units | plumb | PyTorch, packed | PyTorch, padded | ratio to the faster |")
        print("|---|--:|--:|--:|--:|")
        for hidden in SIZES:
            ours = time_plumb(binary, corpus, hidden)
            articles, vocabulary = read_articles(corpus)
            packed, padded = (time_torch(articles, vocabulary, hidden, packed) for packed in (True, False))
            print(f"| {hidden} | {ours:.1f} | {packed:.1f} | {padded:.1f} | {min(packed, padded) / ours:.2f}x |")


if __name__ == "__main__":
    main()
