package rouge

import (
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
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
	fields := []string{"ROUGE", "profile:" + o.Profile.String()}
	switch {
	case o.Tokenizer != nil:
		fields = append(fields, "tok:custom")
	case o.Profile == Unicode:
		fields = append(fields, "unicode:"+unicode.Version)
	}
	switch {
	case o.Stemmer != nil:
		fields = append(fields, "stem:custom")
	case o.Stem:
		fields = append(fields, "stem:yes")
	default:
		fields = append(fields, "stem:no")
	}
	if len(s.stopWords) > 0 {
		list := strings.Join(slices.Sorted(maps.Keys(s.stopWords)), "\n")
		fields = append(fields, fmt.Sprintf("stop:%d-%08x", len(s.stopWords), crc32.ChecksumIEEE([]byte(list))))
	}
	if o.MaxWords > 0 {
		fields = append(fields, fmt.Sprint("words:", o.MaxWords))
	}
	if o.MaxBytes > 0 {
		fields = append(fields, fmt.Sprint("bytes:", o.MaxBytes))
	}
	if o.Metrics&RougeN != 0 {
		fields = append(fields, fmt.Sprint("n:", o.Order))
	}
	if o.Metrics&RougeW != 0 {
		fields = append(fields, fmt.Sprint("weight:", o.Weight))
	}
	if o.Metrics&(RougeS|RougeSU) != 0 {
		skip := "any"
		if o.Skip > 0 {
			skip = strconv.Itoa(o.Skip)
		}
		fields = append(fields, "skip:"+skip)
	}
	fields = append(fields, "refs:"+o.Combine.String(), "version:"+version)
	return strings.Join(fields, "|")
}
