package rouge

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// version changes whenever the same texts and settings would score differently.
const version = "plumb-1"

// Signature lists every setting that can change a score, to be quoted beside it:
//
//	ROUGE|profile:perl|stem:yes|refs:pool|version:plumb-1
//
// Stop words appear as their number and checksum, and a caller's tokenizer and
// stemmer as "custom". The Unicode profile names the version of the standard it follows.
func (s *Scorer) Signature() string {
	o := s.opts
	var b strings.Builder
	field := func(applies bool, format string, args ...any) {
		if applies {
			fmt.Fprintf(&b, "|"+format, args...)
		}
	}
	stopWords := strings.Join(slices.Sorted(maps.Keys(s.stopWords)), "\n")

	b.WriteString("ROUGE")
	field(true, "profile:%v", o.Profile)
	field(o.Tokenizer != nil, "tok:custom")
	field(o.Tokenizer == nil && o.Profile == Unicode, "unicode:%s", unicode.Version)
	field(o.Stemmer != nil, "stem:custom")
	field(o.Stemmer == nil && o.Stem, "stem:yes")
	field(o.Stemmer == nil && !o.Stem, "stem:no")
	field(len(s.stopWords) > 0, "stop:%d-%08x", len(s.stopWords), crc32.ChecksumIEEE([]byte(stopWords)))
	field(o.MaxWords > 0, "words:%d", o.MaxWords)
	field(o.MaxBytes > 0, "bytes:%d", o.MaxBytes)
	field(o.Metrics&RougeN != 0, "n:%d", o.Order)
	field(o.Metrics&RougeW != 0, "weight:%v", o.Weight)
	field(o.Metrics&(RougeS|RougeSU) != 0 && o.Skip > 0, "skip:%d", o.Skip)
	field(o.Metrics&(RougeS|RougeSU) != 0 && o.Skip < 0, "skip:any")
	field(true, "refs:%v", o.Combine)
	field(true, "version:%s", version)
	return b.String()
}
