// Package anytext summarizes text in any language with a small trained model that is built
// in. [Default] returns it as an [extractive.Policy], and [Train] makes one from other documents.
//
// The model is of the kind in package news, but knows no words. It goes by how long a word is,
// where it stands and how the document repeats it. Words with the same first five letters count
// as one, which covers most inflection, though not that at the start of a word, as in Swahili.
// A script without spaces is read a character at a time. It was trained on English news and
// science, partly disguised as such languages:
//
//	{ zcat cnndm/train-1.jsonl.gz | head -9000; zcat science/scitldr-train.jsonl.gz;
//	  zcat science/scisummnet.jsonl.gz | head -600; } |
//		plumb train anytext -lines -disguise -out extractive/anytext/any.model
//
// For English, package news is better.
//
// No document is refused. Time is linear in its length, and memory is bounded: one
// of more than about 30,000 words is read in parts.
package anytext
