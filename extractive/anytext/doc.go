// Package anytext summarizes text of any kind, in any language, with a small
// trained model that is built in. [Summarize] takes raw text, [Default] returns
// the model as an [extractive.Policy], and [Train] makes one from other documents.
//
// The model is of the kind in package news, but knows no words. It goes by how
// long a word is, where it stands and how the document repeats it. Words that
// begin alike count as one, which covers most inflection, and a script without
// spaces is read a character at a time. It was trained on English news and
// science, partly disguised as such languages. For English news, package news is better.
//
// No document is refused. Time is linear in its length, and memory is bounded: one
// of more than about 30,000 words is read in parts.
package anytext
