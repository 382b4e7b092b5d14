"""Text for the test checkpoints' tokenizers to learn from, and text to trouble them."""

ENGLISH = """\
A plumb line hangs straight down, whatever the wall beside it does.
The mason checks each course of bricks before she lays the next one.
We walked along the river until the light was gone, and then we turned back.
It's not the weight of the stone that matters, but where you put it.
They've repaired the old bridge twice since 1987; it will need work again in 2035.
"Who left the gate open?" asked the farmer. Nobody answered him!
Quick foxes jump over lazy dogs, and six zebras just watch (very quietly).
The baker opens at 6:40 and has sold all of her bread by noon.
I'll bring the ladder if you'd rather not carry it up the hill.
Rain is expected in the north, with strong winds along the coast.
"""

GERMAN = """\
Ein Lot hängt gerade nach unten, was auch immer die Wand daneben tut.
Die Maurerin prüft jede Reihe, bevor sie die nächste legt.
Wir gingen am Fluss entlang, bis das Licht fort war, und kehrten dann um.
Nicht das Gewicht des Steins zählt, sondern wohin man ihn legt.
Die alte Brücke wurde seit 1987 zweimal ausgebessert.
"Wer hat das Tor offen gelassen?", fragte der Bauer. Niemand gab Antwort!
Die Bäckerin öffnet um 6:40 und hat mittags alle großen Brote verkauft.
Ich bringe die Leiter, wenn du sie nicht den Hügel hinauftragen willst.
Im Norden wird Regen erwartet, an der Küste starker Wind.
"""

HARD = [
    "",
    " ",
    "   leading,  inner   and trailing spaces  ",
    "tab\tline\nfeed\r\nand\n\n  more \t",
    "no\u00a0break\u2009thin\u3000wide\u2028line\u2029paragraph",
    "zero\u200bwidth\u200cnon\u200djoiner\ufeffmark\u00adsoft",
    "control\x00\x01\x1b\x1c\x7f characters",
    "next\u0085line",
    "caf\u00e9 cafe\u0301 Bru\u0308cke \u0301alone",
    "Vie\u0323\u0302t Nam, tie\u0302\u0301ng",
    "z\u0351\u036b\u0343a\u0300\u0301\u0302lgo",
    "\ufb01ne \ufb02ow \u00bd \u2460 x\u00b2 \u2122 \u2026 \u2167 \u33a1 \u212b",
    "\uff26\uff55\uff4c\uff4c \uff57\uff49\uff44\uff54\uff48 \uff11\uff12\uff13",
    "\uff76\uff9e\uff77\uff9e \u304b\u3099 日本語のテキスト、中文。",
    "한국어 \u1112\u1161\u11ab\u1100\u1173\u11af",
    "Ελληνικά, русский, עברית, العربية \ufdfa \u202bembedded\u202c",
    "हिन्दी \u0958 ไทย น้ำ",
    "\U0001f600 \U0001f468\u200d\U0001f469\u200d\U0001f467 \U0001f1e9\U0001f1ea \u2764\ufe0f",
    "\u2122\ufe0f 1\ufe0f\u20e3 \u00b2\u0301",
    "\U0001d400\U0001d41b\U0001d7d7 \U00020000 \ue000 \ufffd \U0010ffff",
    "\u0130stanbul \u0131 STRA\u1e9eE \u01c5 \u017f \u00a8 \u00b4",
    "\u2581already \u2581\u2581escaped\u2581",
    "\u201cQuotes\u201d \u2018here\u2019 \u2013 dash \u2014 \u00abthere\u00bb",
    "it's I'LL we'd 'tis they're ''s don 't do n't , yes . no ? a ' b",
    "1,000,000.00 3.14159 0000000 ....... ------- !!!???",
    "https://example.com/a_b?c=d&e=%20#f",
    "</s>",
    "one</s>two </s> three<pad><unk> <s>four",
    "fill <mask> and  <mask>, <extra_id_0> or<extra_id_1>this <extra_id_100> </s",
    ">>de<< The bridge",
    ">>xx<<unknown code >>de<< later",
    ">>unclosed",
    "a" * 300,
]
