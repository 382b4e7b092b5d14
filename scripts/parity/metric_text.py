"""Text for comparing metrics with their reference tools: a little prose, and ways to spoil it."""

import itertools
import random
import unicodedata
from typing import TypedDict


class Pair(TypedDict):
    candidate: str
    references: list[str]


PROSE = """\
The masons were checking the northern wall when the children came running.
A child ran to the wall, and the mason checked it against her plumb line.
Repairs cost $1,250.50 in 2019-20, about 3.5% more than the council's estimate.
The council agreed that the agreement was environmentally and professionally sound.
Mice had nested in the rafters; one mouse was seen, and the geese went unnoticed.
"It's leaning," she said (hopefully not by much), "so we'll re-point it on Monday."
The skies cleared for days, and the news of the dying elms travelled quickly.
Die Maurerin prüft die Wand, bevor sie die nächste große Reihe legt.
Le maçon vérifie le mur : « il penche », dit-il à l’élève.
石匠在2019年检查了北墙，花了1,250.5元。
Каменщик проверяет стену, а ΟΔΥΣΣΕΥΣ ждёт у ворот.
""".splitlines()

# What the tools' tokenizers treat specially, and near misses.
ODDITIES = [
    *".,-'\"()&<>/_$%@!?;:",
    *["...", ".,", ",.5", "..5", "5.", ".5", "1,000", "3-4", "-7", "a.b", "--", "'s"],
    *["&amp;", "&amp;lt;", "&quot;", "&gt;", "<skipped>", "-\n", "\n", "\n\n", "\n ", " \n"],
    *["\t", "\r", "\v", "\x00", "\x1c", "\x85", "\xa0", "\u2003", "\u2028", "\u3000", "\u200b", "\ufeff"],
    *["\u212a", "İ", "ß", "ẞ", "Σ", "ǅ", "ﬁ", "e\u0301", "½", "²", "٣", "５", "€", "—", "…", "。", "漢", "𠀀", "🙂"],
    *["counterrevolutionaries", "sixteencharacter", "fifteencharacte", "x" * 70],
]


def any_character(rng: random.Random) -> str:
    """Returns a character old enough for every tool to know it."""
    while True:
        char = chr(rng.randrange(0x3400 if rng.random() < 0.8 else 0x10000))
        if unicodedata.ucd_3_2_0.category(char) not in ("Cn", "Cs"):
            return char


def mangle(text: str, rng: random.Random) -> str:
    """Drops, repeats, swaps, joins and recases words, and puts oddities in and between them."""
    words = text.split(" ")
    for _ in range(rng.randint(0, 2 + len(words) // 2)):
        i, j = rng.randrange(len(words)), rng.randrange(len(words))
        cut = rng.choice([0, len(words[i]), rng.randint(0, len(words[i]))])
        match rng.randrange(8):
            case 0:
                words[i] = ""
            case 1:
                words[i:i] = words[j : j + rng.randint(1, 4)]
            case 2:
                words[i], words[j] = words[j], words[i]
            case 3:
                words[i : i + 2] = ["".join(words[i : i + 2])]
            case 4:
                words[i] = rng.choice([str.upper, str.title])(words[i])
            case 5:
                words[i] = words[i][:cut] + any_character(rng) + words[i][cut:]
            case _:
                words[i] = words[i][:cut] + rng.choice(ODDITIES) + words[i][cut:]
    return " ".join(words)


def mangled(pairs: list[Pair], count: int, rng: random.Random) -> list[Pair]:
    """Returns spoilt copies of random pairs, with one to three references each."""
    result: list[Pair] = []
    for pair in rng.choices(pairs, k=count):
        sources = rng.choices([*pair["references"], pair["candidate"]], k=rng.choice([1, 1, 2, 3]))
        result.append({"candidate": mangle(pair["candidate"], rng), "references": [mangle(s, rng) for s in sources]})
    return result


def own_pairs(count: int, sentences: int, rng: random.Random) -> list[Pair]:
    """Returns edge cases, then count mangled pairs of up to so many sentences of PROSE."""
    edges = [
        ("", ["rain"]),
        ("rain", [""]),
        ("?! ...", ["?! ..."]),
        ("rain", ["rain"]),
        ("xy", ["a long shot", ""]),  # chrF's eps chooses between these
        ("a b c", ["x y c"]),
        ("a b c d", ["a b", "a b c d x y"]),
        ("the children went home", ["the child goes home"]),
        ("aa bb\ncc dd\nee ff", ["aa bb\ncc dd\nee ff"]),
        (" ".join(PROSE[:7]), [" ".join(reversed(PROSE[:7]))]),  # more words than a machine word has bits
    ]

    def text() -> str:
        return "\n".join(rng.sample(PROSE, rng.randint(1, sentences)))

    clean: list[Pair] = [{"candidate": text(), "references": [text()]} for _ in range(count)]
    return [Pair(candidate=c, references=r) for c, r in edges] + mangled(clean, count, rng)


ROOTS = "t sk ow hop fil fizz say cry agr geo rat troubl relat gener profess environ control yy"
SUFFIXES = """s ss sses ies ied eed ed ing ping y ly e ll ational tional enci ancy izer bly ally ently ely ously
ization ation ator alism iveness fulness ousness ality ivity bility logy fully icate ative alize icity ical
ful ness al ance ence er ic able ible ant ement ment ent ion sion ou ism ate ity ous ive ize"""
IRREGULAR = "skies dying lying news innings proceed exceed succeed mice went better best testes"


def coined_words(count: int, rng: random.Random) -> list[str]:
    """Returns words that reach the rules of Porter's stemmer, alone and one after another."""
    suffixes = SUFFIXES.split()
    single = [root + suffix for root, suffix in itertools.product(ROOTS.split(), suffixes)]
    double = [rng.choice(single) + rng.choice(suffixes) for _ in range(count)]
    return sorted({word for word in single + double + IRREGULAR.split() if len(word) > 3})
