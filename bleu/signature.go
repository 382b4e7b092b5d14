package bleu

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// version changes whenever the same texts and settings would score differently.
const version = "plumb-1"

// Signature lists, in SacreBLEU's notation, every setting that can change the
// score that Corpus gives for total:
//
//	BLEU|nrefs:1|case:mixed|eff:no|tok:13a|smooth:exp|version:plumb-1
func (s *Scorer) Signature(total Stats) string {
	o := s.opts
	name, smoothing := "BLEU", o.Smoothing.String()
	if o.Order != maxOrder {
		name += strconv.Itoa(o.Order)
	}
	if o.SmoothValue != 0 {
		smoothing += "[" + formatValue(o.SmoothValue) + "]"
	}
	return fmt.Sprintf("%s|%s|eff:no|tok:%v|smooth:%s|version:%s",
		name, commonFields(total.References, o.Lowercase), o.Tokenizer, smoothing, version)
}

// Signature lists, in SacreBLEU's notation, every setting that can change the
// score that Corpus gives for total:
//
//	chrF2|nrefs:1|case:mixed|eff:yes|nc:6|nw:0|space:no|version:plumb-1
func (c *ChrF) Signature(total ChrFStats) string {
	o := c.opts
	name := fmt.Sprintf("chrF%v%s", o.Beta, strings.Repeat("+", o.WordOrder))
	common := commonFields(total.References, o.Lowercase)
	return fmt.Sprintf("%s|%s|eff:%s|nc:%d|nw:%d|space:%s|version:%s",
		name, common, yesOrNo(!o.EpsSmoothing), o.CharOrder, o.WordOrder, yesOrNo(o.Whitespace), version)
}

// formatValue gives two decimals, as SacreBLEU does, unless that would lose some.
func formatValue(x float64) string {
	if math.Round(100*x)/100 == x {
		return strconv.FormatFloat(x, 'f', 2, 64)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}

func commonFields(references int, lowercase bool) string {
	count, letterCase := strconv.Itoa(references), "mixed"
	if references == varying {
		count = "var"
	}
	if lowercase {
		letterCase = "lc"
	}
	return "nrefs:" + count + "|case:" + letterCase
}

func yesOrNo(b bool) string {
	if b {
		return "yes"
	}
	return "no"
}

// varying is the number of references of a corpus whose segments differ in it.
const varying = -1

// mergeReferences returns that number for two corpora together; 0 is an empty one.
func mergeReferences(a, b int) int {
	switch {
	case a == 0:
		return b
	case b == 0 || a == b:
		return a
	}
	return varying
}
