package tokenizer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/language"
)

// ErrLanguageNeeded is wrapped by the error for a language that was not given and has no default.
var ErrLanguageNeeded = errors.New("the model is multilingual")

// A Frame holds the tokens that a model expects around the pieces of a text.
type Frame struct {
	Before, After             []int // around a source, or a decoder-only model's prompt
	TargetBefore, TargetAfter []int // what the model generates around its output
	Start                     *int  // if not nil, the decoder starts from it, whatever the model's settings say
}

// A placement says where a family of translators puts its language tokens.
type placement int

const (
	eachOpensItsText  placement = iota // M2M-100, NLLB, mBART-50
	targetOpensSource                  // Marian
	sourceEndsItsText                  // NLLB as it was first published
	eachEndsItsText                    // mBART, whose decoder starts from the target's
)

type languages struct {
	placement
	ids      map[string]int // by code, as the checkpoint spells it
	from, to string         // the checkpoint's defaults, if any
	pair     [2]string      // what Marian's files say that it translates
}

// Multilingual reports whether the model has tokens for languages.
func (t *Tokenizer) Multilingual() bool { return len(t.languages.ids) > 0 }

// Pair returns the languages that a Marian model says it translates, or "".
func (t *Tokenizer) Pair() (from, to string) { return t.languages.pair[0], t.languages.pair[1] }

// Frame returns the tokens around a text in the language from, and around its
// translation into the language to. An empty code means the checkpoint's default.
// Codes are read as people type them: de, deu, de-DE and deu_Latn are the same.
//
// With [ErrLanguageNeeded] comes a frame that lacks only that language, for a
// text that names it itself. The caller owns the slices.
func (t *Tokenizer) Frame(from, to string) (Frame, error) {
	f := Frame{
		Before: slices.Clone(t.first), After: slices.Clone(t.last),
		TargetBefore: slices.Clone(t.first), TargetAfter: slices.Clone(t.last),
	}
	if len(t.last) == 0 { // a decoder-only model's output goes on from its prompt
		f.TargetBefore, f.TargetAfter = nil, slices.Clone(t.end)
	}
	l := t.languages
	if !t.Multilingual() {
		if code := cmp.Or(to, from); code != "" {
			return Frame{}, fmt.Errorf("cannot choose the language %q: the model has no language tokens", code)
		}
		return f, nil
	}
	if l.placement == targetOpensSource {
		// Marian is never told the source's language. Nor need it be told the
		// target's where its tokens are all variants of the one that it names.
		if to == "" && len(l.matches(l.to)) > 0 {
			return f, nil
		}
		target, err := l.find("target", to)
		f.Before = append(target, f.Before...)
		return f, err
	}
	source, sourceErr := l.find("source", cmp.Or(from, l.from))
	target, targetErr := l.find("target", cmp.Or(to, l.to))
	f.Before, f.After = l.around(source, f.Before, f.After)
	if l.placement != eachEndsItsText {
		f.TargetBefore = target
	} else if target != nil {
		f.Start = &target[0]
	}
	if errors.Is(sourceErr, ErrLanguageNeeded) {
		return f, cmp.Or(targetErr, sourceErr)
	}
	return f, cmp.Or(sourceErr, targetErr)
}

// around puts a language's token with the other ids around its text.
func (l languages) around(token, before, after []int) (_, _ []int) {
	switch l.placement {
	case eachOpensItsText:
		before = slices.Concat(token, before)
	case sourceEndsItsText, eachEndsItsText:
		after = slices.Concat(after, token)
	case targetOpensSource:
	}
	return before, after
}

// cutLanguage cuts off the >>xx<< with which a text may open for Marian.
func cutLanguage(text string) (token, rest string) {
	if strings.HasPrefix(text, ">>") {
		if code, rest, ok := strings.Cut(text, "<<"); ok {
			return code + "<<", rest
		}
	}
	return "", text
}

// withLanguage keeps whole the token that cutLanguage finds, if special tokens are read.
func withLanguage(s side, m *model) side {
	return side{normalize: inTurn(nil), encode: func(e *encoding, text string) {
		if token, rest := cutLanguage(text); token != "" && e.control {
			e.ids, text = append(e.ids, m.id(token)), rest
		}
		text = s.normalize(text)
		if text != "" {
			s.encode(e, text)
		}
	}}
}

// find returns the one token of a code, or none and an error.
func (l languages) find(side, code string) ([]int, error) {
	found := l.matches(code)
	switch {
	case len(found) == 1:
		return []int{l.ids[found[0]]}, nil
	case len(found) > 1:
		return nil, fmt.Errorf("the %s language %q is ambiguous: choose one of %s",
			side, code, strings.Join(found, ", "))
	}
	known := strings.Join(l.codes(), ", ")
	if code == "" {
		return nil, fmt.Errorf("%w: choose a %s language from %s", ErrLanguageNeeded, side, known)
	}
	return nil, fmt.Errorf("unknown %s language %q: the model has %s", side, code, known)
}

func (l languages) codes() []string {
	return slices.Sorted(maps.Keys(l.ids))
}

// matches returns the checkpoint's codes that fit a typed one best.
func (l languages) matches(typed string) []string {
	if _, ok := l.ids[typed]; ok {
		return []string{typed}
	}
	var best []string
	top := 1
	for _, code := range l.codes() {
		switch n := fit(typed, code); {
		case n > top:
			best, top = []string{code}, n
		case n == top:
			best = append(best, code)
		}
	}
	return best
}

// fit is 0 for codes of different languages or scripts, and otherwise grows with what they share.
func fit(typed, known string) int {
	const sameSpelling, sameScript, sameRegion, noRegion, sameStatedScript = 32, 8, 4, 2, 1
	if strings.EqualFold(strings.ReplaceAll(typed, "-", "_"), strings.ReplaceAll(known, "-", "_")) {
		return sameSpelling
	}
	a, errA := language.All.Parse(typed)
	b, errB := language.All.Parse(known)
	baseA, statedA, regionA := a.Raw()
	baseB, statedB, regionB := b.Raw()
	sameLanguage := baseA == baseB || baseA.String() == macrolanguages[baseB.String()]
	var unstated language.Script
	if errA != nil || errB != nil || !sameLanguage || statedA != statedB && statedA != unstated && statedB != unstated {
		return 0
	}
	n := 1
	usualA, _ := a.Script()
	usualB, _ := b.Script()
	if usualA == usualB {
		n += sameScript
	}
	if statedA == statedB {
		n += sameStatedScript
	}
	switch regionB {
	case regionA:
		n += sameRegion
	case language.Region{}:
		n += noRegion
	}
	return n
}

// macrolanguages gives the ISO 639-3 macrolanguage of some of NLLB's languages.
// Package language maps only one member of each, and these are others.
var macrolanguages = map[string]string{"pbt": "ps", "quy": "qu", "fuv": "ff", "azb": "az", "taq": "tmh"}

// The codes whose ids no file gives, in the order of their ids.
const (
	mbartCodes = `ar_AR cs_CZ de_DE en_XX es_XX et_EE fi_FI fr_XX gu_IN hi_IN it_IT ja_XX kk_KZ ko_KR lt_LT lv_LV my_MM
		ne_NP nl_XX ro_RO ru_RU si_LK tr_TR vi_VN zh_CN`
	mbart50Codes = mbartCodes + ` af_ZA az_AZ bn_IN fa_IR he_IL hr_HR id_ID ka_GE km_KH mk_MK ml_IN mn_MN mr_IN pl_PL
		ps_AF pt_XX sv_SE sw_KE ta_IN te_IN th_TH tl_XX uk_UA ur_PK xh_ZA gl_ES sl_SI`
)

var m2mCodes = map[string]string{
	"m2m100": `af am ar ast az ba be bg bn br bs ca ceb cs cy da de el en es et fa ff fi fr fy ga gd gl gu ha he hi
		hr ht hu hy id ig ilo is it ja jv ka kk km kn ko lb lg ln lo lt lv mg mk ml mn mr ms my ne nl no ns
		oc or pa pl ps pt ro ru sd si sk sl so sq sr ss su sv sw ta th tl tn tr uk ur uz vi wo xh yi yo zh
		zu`,
	"wmt21": "en ha is ja cs ru zh de",
}
