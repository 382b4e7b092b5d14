// Package summarize picks the sentences that sum up a text, in any format and language.
package summarize
