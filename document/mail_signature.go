package document

import (
	"regexp"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/text/script"
	"github.com/plumb/plumb/internal/text/sentence"
)

// A signer tells a letter's own words from the greeting, signature and footers around them.
type signer struct {
	sender    string
	unwrapped bool // whether each line is a paragraph
}

// mark gives the kind Signature to those of a letter's lines that are not its own words.
func (s signer) mark(lines []line) {
	for i := range lines {
		if beginsSignature(lines[i:]) {
			setKind(lines[i:], Signature)
			break
		}
	}
	paragraphs := s.ownParagraphs(lines)
	if len(paragraphs) == 0 {
		return
	}
	first := &paragraphs[0][0]
	hasMoreLines := len(paragraphs) > 1 || len(paragraphs[0]) > 1
	if hasMoreLines && greeting.MatchString(first.text) {
		first.kind = Signature
	}
	for len(paragraphs) > 1 && isFooter(textOf(paragraphs[len(paragraphs)-1])) {
		setKind(paragraphs[len(paragraphs)-1], Signature)
		paragraphs = paragraphs[:len(paragraphs)-1]
	}
	for len(paragraphs) > 1 && postscript.MatchString(paragraphs[len(paragraphs)-1][0].text) {
		paragraphs = paragraphs[:len(paragraphs)-1]
	}
	s.markSignOff(paragraphs)
}

const signatureSeparator = "-- "

// beginsSignature reports whether lines are a separator and a signature. Many drop the separator's
// space, but two dashes may also underline a heading, so a name or an address must then follow.
func beginsSignature(lines []line) bool {
	const longest = 25
	if lines[0].text != signatureSeparator && lines[0].text != "--" || len(lines) > 4*longest {
		return false
	}
	rest := slices.DeleteFunc(slices.Clone(lines[1:]), func(l line) bool { return l.text == "" })
	if len(rest) > longest {
		return false
	}
	if lines[0].text == signatureSeparator || len(rest) == 0 {
		return true
	}
	return isAddressLine(rest[0].text) || isFooter(rest[0].text)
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

// ownParagraphs returns the stretches of lines that are unmarked so far.
func (s signer) ownParagraphs(lines []line) [][]line {
	var paragraphs [][]line
	start := 0
	for i := range len(lines) + 1 {
		own := i < len(lines) && lines[i].kind == Paragraph && script.HasWord(lines[i].text)
		if own && !s.unwrapped {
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
	greeting = regexp.MustCompile(`(?i)^(hi|hello|hey|dear|good (morning|afternoon|evening)|hallo|` +
		`liebe[rs]?|sehr geehrte[rs]?|guten (tag|morgen)|bonjour|ch[eè]re?s?|hola|estimad[oa]s?|ciao|beste|` +
		`здравствуйте|привет|добрый день)(,? [\pL.'-]+){0,4}[,!:]?$`)
	postscript = regexp.MustCompile(`^P\.? ?P?\.?S\b`)
	closing    = regexp.MustCompile(`(?i)^((with )?(best|kind|kindest|warm|warmest|many)( regards| wishes| thanks)?|` +
		`regards|thanks( again| in advance)?|thank you|(thanks|thank you) (and|&) (best )?regards|` +
		`cheers|all the best|(yours )?(sincerely|faithfully|truly)|yours|br|` +
		`(mit )?(freundliche|beste|herzliche|viele|liebe|schöne)n? gr(üße|üsse)n?|gruß|grüße|mfg|danke|` +
		`(bien )?cordialement|merci|bien à vous|(un )?saludos?( cordiales)?|atentamente|gracias|cordiali saluti|` +
		`met vriendelijke groet(en)?|с уважением|спасибо)[,.!]?$`)

	// A footer speaks of the mail itself, in the words of a notice.
	ofTheMail = regexp.MustCompile(`(?i)this (e-?mail|message|communication|transmission|electronic)|` +
		`diese (e-?mail|nachricht)|ce (message|courriel|mail|e-mail)|este (mensaje|correo|e-mail)|` +
		`quest[oa] (messaggio|e-?mail)|dit (bericht|e-mail)|(это|данное) (письмо|сообщение)`)
	ofANotice = regexp.MustCompile(`(?i)confiden|privileged|intended (solely|only|recipient)|in error|` +
		`notify the sender|prohibited|unauthori[sz]ed|liability|virus|vertraulich|irrtümlich|adressat|nicht gestattet|` +
		`destinata|par erreur|por error|interdit|prohibid|riservat|vertrouwelijk|geadresseerde|конфиденциальн|адресат`)
	stockLine = regexp.MustCompile(`(?i)^(sent (from|with|via) (my |\pL+ ?(mail|for))[\pL\d ]{0,30}\.?$|` +
		`get outlook for|von meinem .{1,20} gesendet|envoyé de mon|enviado desde mi|please consider the environment|` +
		`to unsubscribe|unsubscribe\b|you('re| are)? receiv(ed|ing) this (e-?mail |message )?because|` +
		`.{0,60}\bregistered (in england|office)|sitz der gesellschaft)`)
)

func isFooter(text string) bool {
	text = strings.Join(strings.Fields(text), " ") // no-break spaces too
	return stockLine.MatchString(text) || ofTheMail.MatchString(text) && len(ofANotice.FindAllStringIndex(text, 2)) == 2
}

// markSignOff marks the closing words, name and address at the end of the paragraphs.
// It reads upward for as long as the lines could be of an address.
func (s signer) markSignOff(paragraphs [][]line) {
	const mostLines = 12
	var tail []*line // from the end
	signed := 0      // how many of them are the sign-off
scan:
	for p, paragraph := range slices.Backward(paragraphs) {
		for i := range slices.Backward(paragraph) {
			text := paragraph[i].text
			closes := closing.MatchString(text)
			opensLetter := p == 0 && i == 0
			if len(tail) == mostLines || opensLetter || !closes && !isAddressLine(text) {
				if strings.HasSuffix(text, ":") && !closes && signed == len(tail) { // a list of names
					return
				}
				break scan
			}
			tail = append(tail, &paragraph[i])
			headsAddress := i == 0 && len(paragraph) > 1 && signed == 0 && fullName.MatchString(text)
			if closes || s.isSender(text) || headsAddress {
				signed = len(tail)
			}
			if closes {
				break scan
			}
		}
	}
	for _, line := range tail[:signed] {
		line.kind = Signature
	}
}

// isAddressLine reports whether text is short, and neither a sentence nor an item of a list.
func isAddressLine(text string) bool {
	const widest = 80
	small := 0 // words in small letters, apart from addresses and abbreviations
	for word := range strings.FieldsSeq(text) {
		if startsLower(word) && !strings.ContainsAny(word[:len(word)-1], "@./") {
			small++
		}
	}
	isSentence := small > 2 || small > 0 && strings.HasSuffix(text, ".") ||
		strings.ContainsAny(text[len(text)-1:], ":?")
	isItem := strings.HasPrefix(text, "- ") || strings.HasPrefix(text, "* ")
	return sentence.Columns(text) <= widest && !isSentence && !isItem
}

func (s signer) isSender(text string) bool {
	name := strings.TrimLeft(text, "-–—~ ")
	given, _, _ := strings.Cut(s.sender, " ")
	return dashedName.MatchString(text) || s.sender != "" && (strings.HasPrefix(name, s.sender) || name == given)
}

var (
	fullName   = regexp.MustCompile(`^(\p{Lu}[\pL'’-]*\.? ){1,3}\p{Lu}[\pL'’-]+$`)
	dashedName = regexp.MustCompile(`^(--?|[–—~] ?)\p{Lu}\pL*$`)
)
