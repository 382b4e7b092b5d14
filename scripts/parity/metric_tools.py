"""Runs the reference tools, and records what they say in the form that the Go tests read."""

import re
import subprocess
import tempfile
from pathlib import Path

from metric_text import Pair
from nltk.stem.porter import PorterStemmer
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest

# A Run is one tool under one setting: its name, plumb's equivalent options, and the figures for each pair.
Run = dict[str, object]


def rouge_score_run(pairs: list[Pair], metrics: list[str], stem: bool) -> Run:
    scorer = RougeScorer(metrics, use_stemmer=stem)
    scores = (scorer.score_multi(p["references"], p["candidate"]) for p in pairs)
    return {
        "name": "rouge-score" + " stemmed" * stem,
        "options": {"profile": "google", "stem": stem},
        "metrics": metrics,
        "want": [[list(s[m]) for m in metrics] for s in scores],
    }


class Perl:
    """ROUGE-1.5.5, given the folder that holds ROUGE-1.5.5.pl and data."""

    METRICS = ("rouge1", "rouge2", "rouge3", "rouge4", "rougeLsum", "rougeW", "rougeS", "rougeSU")

    def __init__(self, folder: Path, scratch: Path) -> None:
        self.script, self.data = folder / "ROUGE-1.5.5.pl", scratch
        (scratch / "smart_common_words.txt").write_bytes((folder / "data/smart_common_words.txt").read_bytes())
        # The database that ships with it does not open under a current Perl. The later list wins.
        lists = [folder / f"data/WordNet-2.0-Exceptions/{kind}.exc" for kind in ("adj", "adv", "noun", "verb")]
        build = 'BEGIN { tie %db, "DB_File", shift or die $! } $db{$F[0]} = $F[1]; END { untie %db }'
        subprocess.run(["perl", "-MDB_File", "-ane", build, scratch / "WordNet-2.0.exc.db", *lists], check=True)

    def run(self, pairs: list[Pair], flags: str, options: dict[str, object]) -> Run:
        """Scores under flags that add to, or replace, -n 4 -w 1.2 -2 4 -c 95 -r 100."""
        with tempfile.TemporaryDirectory() as folder:
            rows = []
            for i, pair in enumerate(pairs):
                texts = {f"{i}.{j}": text for j, text in enumerate([pair["candidate"], *pair["references"]])}
                for name, text in texts.items():
                    Path(folder, name).write_bytes(text.encode())
                rows.append(" ".join(texts) + "\n")
            Path(folder, "list").write_text("".join(rows))
            arguments = f"-n 4 -w 1.2 -2 4 -U -c 95 -r 100 -d {flags} -z SPL list".split()
            command = ["perl", str(self.script.resolve()), "-e", str(self.data), *arguments]
            output = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout

        want: list[list[list[float]]] = [[] for _ in pairs]
        for number, r, p, f in re.findall(r"Eval (\d+)\.X R:(\S+) P:(\S+) F:(\S+)", output):
            want[int(number) - 1].append([float(p), float(r), float(f)])
        averages = re.findall(r"Average_.: (\S+) \(\S+ (\S+) - (\S+)\)", output)  # R, P and F of each metric
        mid, low, high = (
            [[float(averages[i + k][bound]) for k in (1, 0, 2)] for i in range(0, len(averages), 3)]
            for bound in range(3)
        )
        return {
            "name": f"ROUGE-1.5.5 {flags}".strip(),
            "options": {"profile": "perl", "resamples": 100, **options},
            "metrics": self.METRICS,
            "want": want,
            "interval": [low, mid, high],
        }

    def stems(self, words: list[str]) -> list[str]:
        source = self.script.read_text(encoding="latin-1")
        # The stemmer runs from "sub stem" to the end of the file.
        subs = "".join(re.findall(r"^sub MorphStem .*?^}\n|^sub stem\b.*", source, re.M | re.S))
        loop = 'tie %exceptiondb, "DB_File", shift; initialise(); while (<STDIN>) { chomp; print MorphStem($_), "\n" }'
        command = ["perl", "-MDB_File", "-e", subs + loop, str(self.data / "WordNet-2.0.exc.db")]
        return subprocess.run(
            command, input="\n".join(words), check=True, capture_output=True, text=True
        ).stdout.split()


def stem_table(words: list[str], perl: Perl) -> str:
    """Returns a line for each word: itself, NLTK's stem and Perl's."""
    nltk = PorterStemmer()
    return "".join(f"{w}\t{nltk.stem(w)}\t{s}\n" for w, s in zip(words, perl.stems(words), strict=True))


def reference_streams(pairs: list[Pair]) -> list[list[str | None]]:
    most = max(len(p["references"]) for p in pairs)
    return [[p["references"][i] if i < len(p["references"]) else None for p in pairs] for i in range(most)]


def bleu_run(
    pairs: list[Pair],
    tokenize: str = "13a",
    smooth: str = "exp",
    value: float | None = None,
    order: int = 4,
    lowercase: bool = False,
) -> Run:
    corpus, sentence = (
        BLEU(lowercase, True, tokenize, smooth, value, order, effective_order=effective) for effective in (False, True)
    )
    scores = [sentence.sentence_score(p["candidate"], p["references"]) for p in pairs]
    scores.append(corpus.corpus_score([p["candidate"] for p in pairs], reference_streams(pairs)))
    figures = [[s.score, s.bp, s.ratio, s.sys_len, s.ref_len, *s.precisions] for s in scores]
    return {
        "name": "BLEU" + str(order) * (order != 4),
        "signature": str(corpus.get_signature()),
        "bleu": {"tokenize": tokenize, "smooth": smooth, "smoothValue": value, "order": order, "lowercase": lowercase},
        "want": figures[:-1],
        "corpus": figures[-1],
    }


def chrf_run(
    pairs: list[Pair],
    chars: int = 6,
    words: int = 0,
    beta: int = 2,
    lowercase: bool = False,
    whitespace: bool = False,
    eps: bool = False,
) -> Run:
    chrf = CHRF(chars, words, beta, lowercase, whitespace, eps)
    want = [[chrf.sentence_score(p["candidate"], p["references"]).score] for p in pairs]
    corpus = chrf.corpus_score([p["candidate"] for p in pairs], reference_streams(pairs))
    return {
        "name": corpus.name,
        "signature": str(chrf.get_signature()),
        "chrf": {
            "charOrder": chars,
            "wordOrder": words,
            "beta": beta,
            "lowercase": lowercase,
            "whitespace": whitespace,
            "epsSmoothing": eps,
        },
        "want": want,
        "corpus": [corpus.score],
    }


def paired_bs(systems: list[list[str]], references: list[list[str]]) -> list[list[tuple[float, float, float]]]:
    """Returns --paired-bs's mean, interval and p, by system and then for BLEU and chrF. The first is the baseline."""
    metrics = {"BLEU": BLEU(references=references), "chrF": CHRF(references=references)}
    _, results = PairedTest([(str(i), s) for i, s in enumerate(systems)], metrics, None, "bs")()
    return [
        [(float(r.mean), float(r.ci), r.p_value or 0) for r in row]
        for row in zip(results["BLEU"], results["chrF2"], strict=True)
    ]
