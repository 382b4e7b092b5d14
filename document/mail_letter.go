package document

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/plumb/plumb/internal/text/script"
	"github.com/plumb/plumb/internal/text/sentence"
)

// A letter tells a mail's own words from what stands around them.
type letter struct {
	sender    string
	forwarded bool // whether the mail that it holds is passed on, and not answered
	unwrapped bool // whether each line is a paragraph
}

// mark gives the kind Quoted or Signature to the lines that are not the mail's own words.
func (l letter) mark(lines []line) {
	l.markHistory(lines)
	signed := false
	for i := range lines {
		// The separator is "-- ", but few keep the space. A longer text after it is no signature.
		signed = lines[i].kind == Paragraph && (signed || lines[i].text == "--" && endsSoon(lines[i:]))
		if signed {
			lines[i].kind = Signature
		}
	}
	paragraphs := l.ownParagraphs(lines)
	if len(paragraphs) == 0 {
		return
	}
	if first := &paragraphs[0][0]; greeting.MatchString(first.text) && len(paragraphs)+len(paragraphs[0]) > 2 {
		first.kind = Signature
	}
	for len(paragraphs) > 1 && isFooter(textOf(paragraphs[len(paragraphs)-1])) {
		setKind(paragraphs[len(paragraphs)-1], Signature)
		paragraphs = paragraphs[:len(paragraphs)-1]
	}
	for len(paragraphs) > 1 && postscript.MatchString(paragraphs[len(paragraphs)-1][0].text) {
		paragraphs = paragraphs[:len(paragraphs)-1]
	}
	l.markSignOff(paragraphs)
}

func endsSoon(lines []line) bool {
	const longestSignature = 25
	return len(lines) <= longestSignature || slices.ContainsFunc(lines[:longestSignature], func(l line) bool { return l.kind == Quoted })
}

func setKind(lines []line, kind Kind) {
	for i := range lines {
		lines[i].kind = kind
	}
}

func textOf(lines []line) string {
	texts := make([]string, len(lines))
	for i, l := range lines {
		texts[i] = l.text
	}
	return strings.Join(texts, " ")
}

const wrote = `(wrote|writes|schrieb|a écrit|escribió|ha scritto|schreef|escreveu|napisał|napsal|skrev|kirjoitti|писал|пишет|写道|寫道)`

var (
	attribution      = regexp.MustCompile(wrote + `.*[:：]$|\d.*@.*[:：]$`)
	attributionStart = regexp.MustCompile(`^(On|Am|Le|El|Il|Op|Em|W dniu|Dne|Den|在) ?.*\d`)
	datedAttribution = regexp.MustCompile(`\d{4}.*\d:\d\d.*` + wrote + `|` + wrote + `.*\d{4}.*\d:\d\d`)
	historyRule      = regexp.MustCompile(`(?i)^-{2,} ?(original message|ursprüngliche nachricht|message d.origine|mensaje original|messaggio originale|oorspronkelijk bericht|исходное сообщение|原始邮件) ?-{2,}$`)
	forwardRule      = regexp.MustCompile(`(?i)^(-{2,} ?(forwarded message|weitergeleitete nachricht|message transféré|mensaje reenviado|пересылаемое сообщение) ?-{2,}|begin forwarded message:)$`)
	fromField        = regexp.MustCompile(`^\*?(From|Von|De|Da|Van|Od|От|发件人)[ \x{A0}]?[:：]`)
	otherField       = regexp.MustCompile(`^\*?(Sent|Date|To|Cc|Reply-To|Subject|Gesendet|Datum|An|Betreff|Envoyé|À|Objet|Enviado(?: el)?|Fecha|Para|Asunto|Inviato|A|Oggetto|Verzonden|Aan|Onderwerp|Отправлено|Дата|Кому|Тема|发送时间|收件人|主题)[ \x{A0}]?[:：]`)
)

// markHistory marks the lines that introduce earlier mail. Where that mail has no
// marks of its own, all that follows is of it.
func (l letter) markHistory(lines []line) {
	own := false // whether the mail has said anything yet
	for i := 0; i < len(lines); i++ {
		if lines[i].kind != Paragraph || lines[i].text == "" {
			continue
		}
		n, unmarked := introduction(lines[i:])
		l.forwarded = l.forwarded || n > 0 && forwardRule.MatchString(lines[i].text)
		switch {
		case n == 0:
			own = true
		case unmarked && own && !l.forwarded:
			setKind(lines[i:], Quoted)
			return
		default:
			setKind(lines[i:i+n], Quoted)
			if unmarked && !forwardRule.MatchString(lines[i].text) {
				l.forwarded = false // the mail that it passes on may have a history too
			}
			i += n - 1
		}
	}
}

// introduction measures the lines, if any, that introduce earlier mail, and reports whether that has no '>' marks.
func introduction(lines []line) (n int, unmarked bool) {
	const mostLines, longest = 3, 300
	first := lines[0].text
	if len(first) > longest {
		return 0, false
	}
	if first[0] == '-' && historyRule.MatchString(first) || forwardRule.MatchString(first) {
		return 1, true
	}
	if len(lines) > 1 && fromField.MatchString(first) && otherField.MatchString(lines[1].text) {
		for n = 2; n < len(lines) && otherField.MatchString(lines[n].text); {
			n++
		}
		return n, true
	}
	for n = 1; n <= min(mostLines, len(lines)) && lines[n-1].kind == Paragraph && lines[n-1].text != ""; n++ {
		if n > 1 && (!attributionStart.MatchString(first) || attributionStart.MatchString(lines[n-1].text)) {
			break
		}
		if text := textOf(lines[:n]); len(text) <= longest && (strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：")) && attribution.MatchString(text) {
			next := slices.IndexFunc(lines[n:], func(l line) bool { return l.text != "" })
			if quoted := next >= 0 && lines[n+next].kind == Quoted; quoted || datedAttribution.MatchString(text) {
				return n, !quoted
			}
		}
	}
	return 0, false
}

// ownParagraphs returns the stretches of lines that are unmarked so far.
func (l letter) ownParagraphs(lines []line) [][]line {
	var paragraphs [][]line
	start := 0
	for i := range len(lines) + 1 {
		own := i < len(lines) && lines[i].kind == Paragraph && script.HasWord(lines[i].text)
		if own && !l.unwrapped {
			continue
		}
		end := i
		if own {
			end++
		}
		if start < end {
			paragraphs = append(paragraphs, lines[start:end])
		}
		start = i + 1
	}
	return paragraphs
}

var (
	greeting   = regexp.MustCompile(`(?i)^(hi|hello|hey|dear|good (morning|afternoon|evening)|hallo|liebe[rs]?|sehr geehrte[rs]?|guten (tag|morgen)|bonjour|ch[eè]re?s?|hola|estimad[oa]s?|ciao|beste|здравствуйте|привет|добрый день)(,? [\pL.'-]+){0,4}[,!:]?$`)
	postscript = regexp.MustCompile(`^P\.? ?P?\.?S\b`)
	closing    = regexp.MustCompile(`(?i)^((with )?(best|kind|kindest|warm|warmest|many)( regards| wishes| thanks)?|regards|thanks( again| in advance)?|thank you|(thanks|thank you) (and|&) (best )?regards|cheers|all the best|(yours )?(sincerely|faithfully|truly)|yours|br|` +
		`(mit )?(freundliche|beste|herzliche|viele|liebe|schöne)n? gr(üße|üsse)n?|gruß|grüße|mfg|danke|(bien )?cordialement|merci|bien à vous|(un )?saludos?( cordiales)?|atentamente|gracias|cordiali saluti|met vriendelijke groet(en)?|с уважением|спасибо)[,.!]?$`)

	// A footer speaks of the mail itself, in the words of a notice.
	ofTheMail = regexp.MustCompile(`(?i)this (e-?mail|message|communication|transmission|electronic)|diese (e-?mail|nachricht)|ce (message|courriel|mail|e-mail)|este (mensaje|correo|e-mail)|quest[oa] (messaggio|e-?mail)|dit (bericht|e-mail)|(это|данное) (письмо|сообщение)`)
	ofANotice = regexp.MustCompile(`(?i)confiden|privileged|intended (solely|only|recipient)|in error|notify the sender|prohibited|unauthori[sz]ed|liability|virus|vertraulich|irrtümlich|adressat|nicht gestattet|destinata|par erreur|por error|interdit|prohibid|riservat|vertrouwelijk|geadresseerde|конфиденциальн|адресат`)
	stockLine = regexp.MustCompile(`(?i)^(sent (from|with|via) (my |\pL+ ?(mail|for))[\pL\d ]{0,30}\.?$|get outlook for|von meinem .{1,20} gesendet|envoyé de mon|enviado desde mi|please consider the environment|` +
		`to unsubscribe|unsubscribe\b|you('re| are)? receiv(ed|ing) this (e-?mail |message )?because|.{0,60}\bregistered (in england|office)|sitz der gesellschaft)`)
)

func isFooter(text string) bool {
	text = strings.Join(strings.Fields(text), " ") // no-break spaces too
	return stockLine.MatchString(text) || ofTheMail.MatchString(text) && len(ofANotice.FindAllStringIndex(text, 2)) == 2
}

// markSignOff marks the closing words, name and address at the end of the paragraphs.
func (l letter) markSignOff(paragraphs [][]line) {
	const mostLines = 12
	var tail []*line // from the end
	from := 0
scan:
	for p, paragraph := range slices.Backward(paragraphs) {
		for i := range slices.Backward(paragraph) {
			text := paragraph[i].text
			closes := closing.MatchString(text)
			if len(tail) == mostLines || p == 0 && i == 0 || !closes && !isAddressLine(text) {
				if strings.HasSuffix(text, ":") && !closes && from == len(tail) { // a list of names
					return
				}
				break scan
			}
			tail = append(tail, &paragraph[i])
			if closes || l.isSender(text) || i == 0 && from == 0 && !l.unwrapped && len(paragraph) != 1 && fullName.MatchString(text) {
				from = len(tail)
			}
			if closes {
				break scan
			}
		}
	}
	for _, line := range tail[:from] {
		line.kind = Signature
	}
}

// isAddressLine reports whether text is short, and neither a sentence nor an item of a list.
func isAddressLine(text string) bool {
	const widest = 80
	small := 0
	for word := range strings.FieldsSeq(text) {
		if r, _ := utf8.DecodeRuneInString(word); unicode.IsLower(r) && !strings.ContainsAny(word[:len(word)-1], "@./") {
			small++
		}
	}
	return sentence.Columns(text) <= widest && small <= 2 && (small == 0 || !strings.HasSuffix(text, ".")) &&
		!strings.HasPrefix(text, "- ") && !strings.HasPrefix(text, "* ") && !strings.ContainsAny(text[len(text)-1:], ":?")
}

func (l letter) isSender(text string) bool {
	name := strings.TrimLeft(text, "-–—~ ")
	given, _, _ := strings.Cut(l.sender, " ")
	return dashedName.MatchString(text) || l.sender != "" && (strings.HasPrefix(name, l.sender) || name == given)
}

var (
	fullName   = regexp.MustCompile(`^(\p{Lu}[\pL'’-]*\.? ){1,3}\p{Lu}[\pL'’-]+$`)
	dashedName = regexp.MustCompile(`^(--?|[–—~] ?)\p{Lu}\pL*$`)
)
