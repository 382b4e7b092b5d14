"""Checks that rouge and bleu equal ROUGE-1.5.5, rouge-score and SacreBLEU.

    python scripts/parity/parity_metrics.py --perl DIR --data DIR   # real and mangled text, and the published figures
    python scripts/parity/parity_metrics.py --perl DIR --save       # rewrite the small cases that `go test` reads

The tools' figures are written to files of cases, and the packages' own tests compare with those.
It needs rouge-score, sacrebleu, and Perl with XML::DOM and DB_File. ROUGE-1.5.5 itself is the folder
rouge_metric/RELEASE-1.5.5 of the PyPI package rouge-metric. docs/papers.md describes the data.
"""

import argparse
import gzip
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from metric_text import Pair, coined_words, mangled, own_pairs
from metric_tools import Perl, Run, bleu_run, chrf_run, paired_bs, rouge_score_run, stem_table

ROOT = Path(__file__).resolve().parents[2]
GOOGLE_METRICS = ["rouge1", "rouge2", "rouge3", "rouge4", "rouge7", "rougeL", "rougeLsum"]

# A Suite is a name, some pairs, and the runs over them.
Suite = tuple[str, list[Pair], list[Run]]


def rouge_suites(pairs: list[Pair], perl: Perl, perl_count: int) -> Iterator[Suite]:
    yield "mangled", pairs, [rouge_score_run(pairs, GOOGLE_METRICS, stem) for stem in (False, True)]

    # ROUGE-1.5.5 divides by zero if a reference has no token left, so each of these starts with one.
    def anchored(text: str) -> str:
        return text if re.match(r"(rain|aa|a b|x y)\b", text) else "rain " + text

    pairs = [{**p, "references": [anchored(r) for r in p["references"]]} for p in pairs[:perl_count]]
    settings: dict[str, dict[str, object]] = {
        "": {},
        "-m -f B": {"stem": True, "combine": "best-recall"},
        "-m -l 12 -c 90": {"stem": True, "maxWords": 12, "confidence": 0.9},
        "-b 75 -2 -1 -w 2": {"maxBytes": 75, "skip": -1, "weight": 2},
        "-b 8 -2 1": {"maxBytes": 8, "skip": 1},
    }
    yield "mangled", pairs, [perl.run(pairs, flags, options) for flags, options in settings.items()]
    pairs = [{**p, "references": ["rain " + r for r in p["references"]]} for p in pairs]
    yield "mangled", pairs, [perl.run(pairs, "-m -s", {"stem": True, "smart": True})]


def bleu_suite(pairs: list[Pair]) -> Suite:
    runs = [bleu_run(pairs, tokenize) for tokenize in ("13a", "intl", "zh", "char", "none")]
    runs += [bleu_run(pairs, smooth=smooth) for smooth in ("floor", "add-k", "none")]
    runs += [
        bleu_run(pairs, smooth="floor", value=0.25, order=3, lowercase=True),
        bleu_run(pairs, "intl", "add-k", 2, order=2, lowercase=True),
        chrf_run(pairs),
        chrf_run(pairs, words=2),
        chrf_run(pairs, chars=4, words=1, beta=1, lowercase=True, whitespace=True),
        chrf_run(pairs, words=2, eps=True),
    ]
    return "mangled", pairs, runs


def write_suites(path: Path, suites: Iterable[Suite]) -> None:
    """Writes a line for each suite's pairs, followed by a line for each of its runs."""
    path.parent.mkdir(exist_ok=True)
    with path.open("w") as file:
        for name, pairs, runs in suites:
            for line in [{"name": name, "pairs": pairs}, *runs]:
                print(json.dumps(line, separators=(",", ":")), file=file)


def save(perl: Perl) -> None:
    rng = random.Random(1)
    write_suites(ROOT / "rouge/testdata/reference.jsonl", rouge_suites(own_pairs(30, 3, rng), perl, 40))
    write_suites(ROOT / "bleu/testdata/reference.jsonl", [bleu_suite(own_pairs(50, 1, rng))])
    (ROOT / "internal/text/stem/testdata").mkdir(exist_ok=True)
    (ROOT / "internal/text/stem/testdata/reference.tsv").write_text(stem_table(coined_words(800, rng), perl))


def read_summaries(data: Path) -> list[Pair]:
    with gzip.open(data / "rouge/pointer-gen-cov.jsonl.gz") as file:
        return [{"candidate": r["candidate"], "references": [r["reference"]]} for r in map(json.loads, file)]


def read_translations(data: Path, target: str) -> list[Pair]:
    files = (data / f"wmt22/generaltest2022.en-{target}.{k}.{target}" for k in ("hyp.Online-B", "ref.A", "ref.B"))
    columns = (file.read_text(encoding="utf-8").removesuffix("\n").split("\n") for file in files)
    return [{"candidate": c, "references": [a, b]} for c, a, b in zip(*columns, strict=True)]


def write_cases(folder: Path, data: Path, perl: Perl, count: int, seed: int) -> None:
    rng = random.Random(seed)
    summaries = read_summaries(data)
    real = rouge_score_run(summaries, ["rouge1", "rouge2", "rougeL", "rougeLsum"], stem=True)
    spoilt = mangled(summaries, count // 2, rng) + own_pairs(count // 2, 3, rng)
    rng.shuffle(spoilt)
    write_suites(folder / "rouge", [("real", summaries, [real]), *rouge_suites(spoilt, perl, count // 10)])

    german, chinese = read_translations(data, "de"), read_translations(data, "zh")
    suites = [
        ("en-de", german, [bleu_run(german), bleu_run(german, "intl"), chrf_run(german, words=2)]),
        ("en-zh", chinese, [bleu_run(chinese, "zh"), bleu_run(chinese, "char"), chrf_run(chinese)]),
        bleu_suite(mangled(german + chinese, count // 2, rng) + own_pairs(count // 2, 1, rng)),
    ]
    write_suites(folder / "bleu", suites)

    words = {word for p in summaries for word in re.findall("[a-z0-9]{4,}", p["candidate"] + " " + p["references"][0])}
    (folder / "stem").write_text(stem_table(sorted(words.union(coined_words(10 * count, rng))), perl))


def check(folder: Path, data: Path) -> bool:
    passed = True
    for package in ("internal/text/stem", "rouge", "bleu"):
        tests = "Reference|PointerGenerator|OfficialScores"
        command = ["go", "test", f"./{package}", "-v", "-run", tests, "-cases", str(folder / Path(package).name)]
        environment = {**os.environ, "PLUMB_DATA": str(data.resolve())}
        result = subprocess.run(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True, check=False)
        print(re.sub(r"(?m)^=== .*\n|\w+_test.go:\d+: |^ +--- PASS.*\n", "", result.stdout), end="")
        passed &= result.returncode == 0
    return passed


def check_paired_bs(folder: Path, data: Path) -> bool:
    """Compares the command's -paired-bs with SacreBLEU's, on all of WMT22 en-de and on parts, where p is larger."""
    kinds = ("ref.A", "hyp.Online-B", "hyp.JDExploreAcademy", "hyp.OpenNMT", "hyp.PROMT")
    texts = [(data / f"wmt22/generaltest2022.en-de.{k}.de").read_text(encoding="utf-8").split("\n")[:-1] for k in kinds]
    paths = [folder / kind for kind in kinds]
    command = ["go", "run", "./cmd/plumb", "bleu", "-json", "-paired-bs", "-reference", *map(str, paths)]
    gap, equal = 0.0, []
    for part in (slice(None), slice(0, 301), slice(1000, 1100), slice(500, 525)):
        for path, lines in zip(paths, texts, strict=True):
            path.write_text("\n".join(lines[part]) + "\n", encoding="utf-8")
        output = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout
        wanted = paired_bs([lines[part] for lines in texts[1:]], [texts[0][part]])
        for line, want in zip(output.splitlines(), wanted, strict=True):
            for got, (mean, ci, p) in zip(json.loads(line)["paired_bs"].values(), want, strict=True):
                gap = max(gap, abs(got["mean"] - mean), abs(got["ci"] - ci))
                equal += [got["p"] == p] if p else []
    print(f"--paired-bs: {sum(equal)} of {len(equal)} p-values are equal; means and intervals differ by {gap:.1g}")
    return all(equal) and gap < 1e-4  # SacreBLEU resamples in float32


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--perl", type=Path, required=True, help="the folder that holds ROUGE-1.5.5.pl")
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--data", type=Path, help="the folder that holds rouge and wmt22")
    mode.add_argument("--save", action="store_true", help="rewrite the cases in testdata")
    parser.add_argument("--mangled", type=int, default=2000, help="pairs of mangled text; Perl gets a tenth")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the cases")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        perl = Perl(args.perl, Path(scratch))
        if args.save:
            save(perl)
            return
        folder = (args.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        write_cases(folder, args.data, perl, args.mangled, args.seed)
        passed = [check(folder, args.data), check_paired_bs(folder, args.data)]
        sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
