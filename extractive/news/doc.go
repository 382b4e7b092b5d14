// Package news summarizes English with a small trained model that is built in: there is nothing to
// download. It has learned from news, papers, meetings, stories, reviews and terms of service, by the
// program in scripts/english. [Summarize] takes raw text, [Default] returns the model as an
// [extractive.Policy], and [Train] adapts it to other documents or makes a new one.
//
// The model first forecasts the reference summary: for each word and each pair
// of words in the article, the chance that a person would use it. From that it
// works out the ROUGE that a set of sentences can expect, and a second network
// ranks the sets that its ten best sentences make, then tries the next ten in the
// best. Longer summaries grow by the sentence that adds most to the expected ROUGE.
// Judging sets is what sets it apart from BanditSum and RNES, since the
// sentences that are best alone tend to say the same thing.
//
// One network reads all English, with weights that are blended by the document's length and by
// how much of it is speech. No list of words decides what kind of text it is.
//
// It is told what a sentence's [extractive.Block] shows: its speaker and turn, its heading and its
// place in the section, and whether it is a list item. Its own training texts have many speakers but
// few headings and lists, so it makes little of those until it is trained on documents that have them.
//
// Time is linear in a document's length, and memory is bounded: one of more than
// about 25,000 words is read in parts. The model sees neither capitals nor the
// way in which the text was tokenized.
package news
