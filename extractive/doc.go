// Package extractive summarizes a document by choosing among its sentences, and
// measures how far a summarizer merely favours the first ones.
//
// [Split] or [FromSentences] makes a [Document]. A [Policy] gives each sentence
// an affinity, and [Summarize] picks by it, up to a number of sentences, words or
// characters; [SummarizeAll] does so for several documents. [Lead], [TextRank] and
// [LexRank] are policies that need no training, a [Query] asks a question, and an
// [Oracle] reads the reference to show the best that extraction can do. The
// packages news and anytext below this one have trained policies built in.
// [Train] fits a model of the caller's, or one from the packages banditsum and rnes.
//
// [Evaluate] scores a policy against references, and [Audit] reports its lead
// bias, as [AuditSystem] does of any other summarizer.
// They follow Grenander et al., "Countering the Effects of Lead Bias in
// News Summarization via Multi-Stage Training and Auxiliary Losses" (2019),
// called the paper here. The reward of a summary is the mean F of its ROUGE-1,
// ROUGE-2 and summary-level ROUGE-L, between 0 and 1.
package extractive
