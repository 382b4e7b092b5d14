// Package news summarizes English news with a small trained model that is built
// in: there is nothing to download. [Summarize] takes raw text, [Default] returns
// the model as an [extractive.Policy], and [Train] makes one from other documents.
//
// The model first forecasts the reference summary: for each word and each pair
// of words in the article, the chance that a person would use it. From that it
// works out the ROUGE that a set of sentences can expect, and a second network
// ranks the sets that its ten best sentences make, then tries the next ten in the
// best. Judging sets is what sets it apart from BanditSum and RNES, since the
// sentences that are best alone tend to say the same thing.
//
// Time is linear in a document's length, and memory is bounded: one of more than
// about 25,000 words is read in parts. The model sees neither capitals nor the
// way in which the text was tokenized.
package news
