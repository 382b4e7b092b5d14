package words

import (
	"iter"
	"math/bits"
	"strings"
	"sync"
)

// A Language is one whose function words are known. The zero value is any other.
type Language uint8

// English is the only Language with a real stemmer.
const English Language = 1

// functionWords has a list for each Language after the zeroth. The English one
// includes the halves of contractions, and the noises of speech.
var functionWords = [...]string{
	`a about above after again against all also am an and any are as at be because been before being below between
	both but by ca can could d did do does doing down during each few for from further had has have having he her here
	hers herself him himself his how i if in into is it its itself just ll m me might more most must my myself n't no
	nor not now of off on once only or other our ours out over own re s shall she should so some such than that the
	their theirs them themselves then there these they this those through to too under until up ve very was we were
	what when where which while who whom whose why will with wo would you your yours
	ah eh er gon hmm huh mm na oh ok okay uh um yeah yep yes`,
	`aber als am an auch auf aus bei bis da das dass dem den der des die dies diese diesem diesen dieser doch durch ein
	eine einem einen einer eines er es für gibt hat hatte haben ich ihr ihre im in ist kann kein keine man mit nach nicht
	noch nur oder sein seine sich sie sind so soll über um und vom von vor wann war waren warum was welche welchem
	welchen welcher welches wem wen wenn wer werden wie wir wird wo woher womit wozu wurde wurden zu zum zur`,
	`à a au aux avec c ce ces cette combien comme comment d dans de des du elle elles en est et été être il ils j je l la
	le les leur leurs lui mais n ne nous on ont ou où par pas plus pour pourquoi qu quand que quel quelle qui quoi s sa se
	ses son sont sur un une vous y`,
	`a al como cómo con cuál cuándo cuánto de del dónde el él ella en entre es esta este está están fue ha han hay la las
	le lo los más no o para pero por que qué quién se ser sin sobre son su sus un una y ya`,
	`a ai al alla anche che chi come con cosa da dal dei del dell della delle di dove e è gli ha hanno i il in l la le lo
	ma nel nella non o per perché più quando quanto questa questo si sono stato su sua suo tra un una`,
	`a à ao aos as com como da das de do dos e é ela ele em está foi mais mas na não nas no nos o onde os ou para pela
	pelo por qual quando quanto que quem são se ser seu sua um uma`,
	`aan al als bij dan dat de deze die dit door een en er geen had heeft het hij hoe ik in is maar met naar niet nog of
	om ook op over te tot uit van voor waar waarom wanneer was wat we werd wie wordt ze zich zijn`,
	`а без бы был была были было в во все вы где да для до его ее её если же за и из или их к как какие какой когда кто ли
	мы на не нет но о об он она они от по почему при с сколько со так также то у уже что это этот я`,
	`أن أو إلى إن التي الذي بعد بين تم على عن في قد كان كانت كما كيف لا لم لماذا ما ماذا متى مع من هذا هذه هل هو هي و`,
	`不 个 为 么 也 了 什 他 们 但 你 吗 吧 呢 和 哪 啊 在 她 它 就 怎 我 是 有 的 而 这 那 都 與 与 個 們 這 為 麼 谁 誰`,
}

// speakers maps a function word to its languages, as bit Language.
var speakers = sync.OnceValue(func() map[string]uint16 {
	languages := map[string]uint16{}
	for i, list := range functionWords {
		for word := range strings.FieldsSeq(list) {
			languages[word] |= 2 << i
		}
	}
	return languages
})

const languageSample = 200

// LanguageOf returns the language that has most function words among the first
// 200 words of texts, if they make a tenth of them.
func LanguageOf(texts iter.Seq[string]) Language {
	var (
		s      Scanner
		counts [len(functionWords) + 1]int
		total  int
	)
	languages := speakers()
	for text := range texts {
		for s.Reset(text); total < languageSample && s.Next(); total++ {
			for set := languages[string(s.Bytes())]; set != 0; set &= set - 1 {
				counts[bits.TrailingZeros16(set)]++
			}
		}
		if total == languageSample || isDecided(counts[1:], languageSample-total) {
			break
		}
	}
	counts[0] = (total - 1) / 10
	best := 0
	for i, n := range counts {
		if n > counts[best] {
			best = i
		}
	}
	return Language(best)
}

// isDecided reports whether the highest count is out of the others' reach, and is a tenth of the sample, with
// so many words to come.
func isDecided(counts []int, left int) bool {
	first, second := 0, 0
	for _, n := range counts {
		first, second = max(first, n), max(second, min(first, n))
	}
	return first-second > left && 10*first >= languageSample
}

// IsFunction reports whether word, as a [Scanner] gives it, carries no subject of its own in l.
func (l Language) IsFunction(word string) bool { return speakers()[word]>>l&1 != 0 }
