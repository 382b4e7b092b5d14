package document

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A letter is what one sender wrote: a mail's own words, or an earlier mail that it holds.
type letter struct {
	sender  string
	history bool  // whether it is earlier mail that is answered; a forwarded one is not
	lines   []int // without those that introduce other letters
	number  int

	hasWords bool
	forwards bool // whether the next letter in it is passed on
}

// lettersOf divides lines among their writers, and marks as Quoted those that introduce a letter.
// It returns the letters in the order in which they begin, and each line's letter.
func (r *mailReader) lettersOf(lines []line, env envelope) (letters, byLine []*letter) {
	letters = []*letter{{sender: env.sender, forwards: forwardSubject.MatchString(env.subject)}}
	current := map[int]*letter{0: letters[0]} // by the depth of quotation
	byLine = make([]*letter, len(lines))
	for i := 0; i < len(lines); {
		r.checkDeadline()
		depth := lines[i].depth
		l := current[depth]
		if l == nil {
			l = &letter{history: true}
			current[depth] = l
			letters = append(letters, l)
		}
		intro := introductionOf(lines[i:], env)
		if intro.lines == 0 {
			l.lines = append(l.lines, i)
			l.hasWords = l.hasWords || lines[i].text != ""
			byLine[i] = l
			i++
			continue
		}
		for range intro.lines {
			lines[i].kind = Quoted
			byLine[i] = l
			i++
		}
		// The letter that holds this one may be outside the quotation, as in a forward in HTML.
		holder := l
		if !l.hasWords && depth > 0 && current[depth-1] != nil {
			holder = current[depth-1]
		}
		// A letter that only holds another, and does not quote it, passes it on too.
		onlyHolds := holder == l && !holder.hasWords && !intro.quoted
		passedOn := holder.forwards || intro.forward || onlyHolds
		holder.forwards = false
		next := &letter{sender: intro.sender, history: holder.history || !passedOn}
		next.forwards = passedOn && intro.sender == "" // a rule alone, with the header still to come
		if intro.quoted {
			depth++
		}
		current[depth] = next
		letters = append(letters, next)
	}
	return letters, byLine
}

// An introduction is the lines that a mail program writes above an earlier mail.
type introduction struct {
	lines   int // 0 if there is none
	sender  string
	forward bool // it says that the mail is passed on
	quoted  bool // the mail follows one level of quotation deeper
}

// The shapes that are the same in every language.
var (
	addressPattern = regexp.MustCompile(`[\w.+=-]+@[\w-]+(?:\.[\w-]+)+`)
	datePattern    = regexp.MustCompile(`(?:19|20)\d\d|\d/\d\d?/\d|\d\.\d\d?\.\d\d`)
	clockPattern   = regexp.MustCompile(`\d[:：h時]\d\d|(?:^|\s)\d\d?\.\d\d(?:\s|$)`)
	rulePattern    = regexp.MustCompile(`^(?:[-_=]{4,}|-{2,}[^-].*--)$`)
	fieldPattern   = regexp.MustCompile(`^\*?([\pL\pM][\pL\pM.\x{3000} -]{0,24})` +
		`[ \x{A0}]?[:：]\*?[\s\x{A0}\x{3000}]*(.*)$`)
	replyPrefixes = regexp.MustCompile(`^(?:\pL{1,6} ?[:：] *)*`)
)

// Words for what has no shape of its own. A language that is missing here only has less evidence.
var (
	forwardSubject = regexp.MustCompile(`(?i)^\s*(fwd?|wg|tr|rv|enc|pd|[iİ]lt|転送|转发|轉寄|전달) ?[:：]`)
	forwardRule    = regexp.MustCompile(`(?i)^(-{2,} ?(forwarded message|weitergeleitete nachricht|message transféré|` +
		`mensaje reenviado|пересылаемое сообщение) ?-{2,}|begin forwarded message:)$`)
	historyRule = regexp.MustCompile(`(?i)^-{2,} ?(original message|ursprüngliche nachricht|message d.origine|` +
		`mensaje original|messaggio originale|oorspronkelijk bericht|исходное сообщение|原始邮件) ?-{2,}$`)
	wrote = regexp.MustCompile(`wrote|writes|schrieb|a écrit|escribió|ha scritto|schreef|escreveu|` +
		`napisał(?:\(a\))?|napsal(?:\(a\))?|skrev|kirjoitti|(?:на)?писал(?:\(а\))?|пишет|写道|寫道`)
	fromLabels = setOf("From Von De Da Van Od От 发件人")
)

// introductionOf returns the introduction that lines begin with, if any.
func introductionOf(lines []line, env envelope) introduction {
	const longest, most = 300, 24
	first := lines[0]
	if first.text == "" || len(first.text) > longest {
		return introduction{}
	}
	// Only lines of one depth can belong together.
	n := 1
	for n < min(len(lines), most) && lines[n].depth == first.depth && len(lines[n].text) <= 8*longest {
		n++
	}
	// quotedAfter reports whether the first text after n lines is quoted more deeply.
	quotedAfter := func(n int) bool {
		rest := lines[n:min(len(lines), n+most)]
		next := slices.IndexFunc(rest, func(l line) bool { return l.text != "" })
		return next >= 0 && rest[next].depth > first.depth
	}
	intro := headerBlock(lines[:n], env)
	if intro.lines == 0 {
		intro = attribution(lines[:n], quotedAfter)
	}
	if strings.ContainsAny(first.text[:1], "-bB") { // no other line can match either rule
		intro.forward = forwardRule.MatchString(first.text)
		if intro.lines == 0 && (intro.forward || historyRule.MatchString(first.text)) {
			intro.lines = 1
		}
	}
	intro.quoted = intro.lines > 0 && quotedAfter(intro.lines)
	return intro
}

// headerBlock finds the fields that a mail program writes above an earlier mail, with any rule above them.
//
// People write such fields too, for a journey or an event. So the block must show that it is about mail:
// it begins with an address or a word for "From", or repeats the subject. And it must
// show that it is a record: it stands under a rule, or gives the date and the time.
func headerBlock(lines []line, env envelope) introduction {
	start := 0
	ruled := strings.ContainsAny(lines[0].text[:1], "-_=") && rulePattern.MatchString(lines[0].text)
	if ruled {
		start = 1
		for start < len(lines) && lines[start].text == "" {
			start++
		}
	}
	label, values, n := fieldsOf(lines[start:])
	if len(values) < 2 || len(values) == 2 && !ruled && !fromLabels[label] {
		return introduction{}
	}
	from := values[0]
	hasAddress := addressPattern.MatchString(from)
	if !hasAddress && (from == "" || strings.ContainsFunc(from, unicode.IsDigit) && !ruled) {
		return introduction{}
	}
	topic := topicOf(env.subject)
	isTopic := func(value string) bool { return topicOf(value) == topic }
	repeatsSubject := topic != "" && slices.ContainsFunc(values[2:], isTopic)
	ofMail := hasAddress || fromLabels[label] || repeatsSubject
	// Programs that give a name without its address give the time next.
	isRecord := ruled || isTimestamp(values[1]) || hasAddress && slices.ContainsFunc(values, isTimestamp) ||
		hasAddress && repeatsSubject
	if !ofMail || !isRecord {
		return introduction{}
	}
	return introduction{lines: start + n, sender: nameIn(from)}
}

// fieldsOf reads the lines of the form "Label: value" that lines begin with.
// It returns the first label, all values and the number of lines.
func fieldsOf(lines []line) (label string, values []string, n int) {
	const mostFields = 10
	for i, l := range lines {
		if len(values) == mostFields {
			break
		}
		var match []string
		if strings.ContainsAny(l.text, ":：") {
			match = fieldPattern.FindStringSubmatch(l.text)
		}
		if match != nil {
			label = cmp.Or(label, strings.TrimSpace(match[1]))
			values = append(values, match[2])
			n = i + 1
			continue
		}
		// A list of recipients may be wrapped. Its lines count if another field follows.
		if i == 0 || l.text == "" || !strings.ContainsAny(lines[i-1].text+l.text, ";@") {
			break
		}
	}
	return label, values, n
}

func isTimestamp(text string) bool {
	return datePattern.MatchString(text) && clockPattern.MatchString(text)
}

// topicOf returns a subject without "Re:" and its like.
func topicOf(subject string) string {
	return replyPrefixes.ReplaceAllString(strings.TrimSpace(subject), "")
}

// attribution finds a sentence such as "On 3 March 2025 at 09:00, Ann <ann@example.org> wrote:".
// Above text that is not quoted, it must give the date and the time.
func attribution(lines []line, quotedAfter func(n int) bool) introduction {
	const mostLines, longest = 3, 300
	for n := 1; n <= min(mostLines, len(lines)) && lines[n-1].text != ""; n++ {
		last := lines[n-1].text
		if !strings.HasSuffix(last, ":") && !strings.HasSuffix(last, "：") {
			continue
		}
		// Of one that is wrapped, the first line has the date and goes on.
		if n > 1 && (!datePattern.MatchString(lines[0].text) || datePattern.MatchString(last) ||
			strings.ContainsAny(lines[0].text[len(lines[0].text)-1:], ".!?")) {
			break
		}
		text := textOf(lines[:n])
		if len(text) > longest {
			break
		}
		signed := wrote.MatchString(text) || addressPattern.MatchString(text) && datePattern.MatchString(text)
		endsSigned := wrote.MatchString(text) || strings.Contains(text, ">")
		if signed && quotedAfter(n) || signed && endsSigned && isTimestamp(text) {
			return introduction{lines: n, sender: nameInAttribution(text)}
		}
		break
	}
	return introduction{}
}

// throughTime matches up to a text's last digit, with what may follow a time.
var throughTime = regexp.MustCompile(`^.*\d(?:[\s\x{202F}]*[AaPp]\.?[Mm]\b\.?)?(?: Uhr| \(?[A-Z]{2,3}T\)?| UTC)?`)

// nameInAttribution takes the name to be the words that stand between the time and the address or the verb.
func nameInAttribution(text string) string {
	address := addressPattern.FindString(text)
	if address != "" {
		text, _, _ = strings.Cut(text, address)
	}
	afterTime := throughTime.ReplaceAllString(text, "")
	for _, candidate := range slices.Concat(wrote.Split(afterTime, 2), wrote.Split(text, 2)) {
		words := strings.Fields(strings.Trim(candidate, " ,:：<(\"'\u00A0"))
		// Some languages put a word such as "user" before the name.
		if i := slices.IndexFunc(words, func(w string) bool { return !startsLower(w) }); i > 0 {
			words = words[i:]
		}
		if name := strings.Join(words, " "); name != "" && !strings.ContainsFunc(name, unicode.IsDigit) {
			return strings.Trim(name, `"`)
		}
	}
	return address
}

func startsLower(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsLower(first)
}

// nameIn returns the name in a From field, or else its address. Mail programs
// write "Ann <ann@example.org>", "Ann [mailto:ann@example.org]" and "ann@example.org (Ann)".
func nameIn(from string) string {
	address := addressPattern.FindString(from)
	if address == "" {
		return strings.Trim(from, ` "'`)
	}
	before, after, _ := strings.Cut(from, address)
	name := strings.Trim(strings.TrimSuffix(before, "mailto:"), ` "'<[`)
	if comment, ok := strings.CutPrefix(after, " ("); ok && name == "" {
		name = strings.TrimSuffix(comment, ")")
	}
	return cmp.Or(name, address)
}
