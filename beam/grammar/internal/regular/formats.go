package regular

import (
	"fmt"
	"strings"
	"sync"

	"github.com/plumb/plumb/beam/grammar/internal/refusal"
)

// A Format lies between two automata, since validators differ at its edges.
type Format struct {
	Sure     func() *DFA // all that it accepts has the format
	Possible func() *DFA // it accepts all that has the format
	MaxLen   int         // a further bound on Sure, or 0
}

// builtin compiles one of this package's own patterns, when first asked.
func builtin(pattern string) func() *DFA {
	return sync.OnceValue(func() *DFA {
		var b refusal.Budget
		d := Whole(&b, Parse(&b, pattern))
		if b.Err() != nil {
			panic(b.Err())
		}
		d.Builtin = true
		return d
	})
}

// RFC 3339, without the year 0 and leap seconds, which many parsers refuse.
const (
	year     = `(?:[1-9]\d{3}|0[1-9]\d\d|00[1-9]\d|000[1-9])`
	byFour   = `(?:0[48]|[2468][048]|[13579][26])`
	monthDay = `(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31)`
	date     = `(?:` + year + `-` + monthDay + `|(?:\d\d` + byFour + `|` + byFour + `00)-02-29)`
	clock    = `(?:[01]\d|2[0-3]):[0-5]\d`
	fullTime = clock + `:[0-5]\d(?:\.\d{1,9})?(?:Z|[+-]` + clock + `)`

	durationTime = `T(?:\d+H(?:\d+M(?:\d+S)?)?|\d+M(?:\d+S)?|\d+S)`
	duration     = `P(?:(?:\d+D|\d+M(?:\d+D)?|\d+Y(?:\d+M(?:\d+D)?)?)(?:` + durationTime + `)?|` +
		durationTime + `|\d+W)`
)

// RFC 1123, RFC 5321 and RFC 3986.
const (
	octet = `(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`
	ipv4  = octet + `(?:\.` + octet + `){3}`

	label    = `[A-Za-z0-9]+(?:-[A-Za-z0-9]+)*`
	hostname = label + `(?:\.` + label + `)*`
	atom     = "[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
	email    = atom + `(?:\.` + atom + `)*@` + label + `(?:\.` + label + `)+`

	scheme    = `[A-Za-z][A-Za-z0-9+.-]*:`
	plainChar = `[\w.~!$&'()*+,;=-]`
	pathChar  = `(?:` + plainChar + `|[:@]|%[[:xdigit:]]{2})`
	segments  = `(?:/` + pathChar + `*)*`
	query     = `(?:\?(?:` + pathChar + `|[/?])*)?(?:#(?:` + pathChar + `|[/?])*)?`
	pointer   = `(?:/(?:[^~/]|~[01])*)*`
)

// ipv6 is the address of RFC 4291, where "::" stands for at least one group.
func ipv6() string {
	const group = `[[:xdigit:]]{1,4}`
	forms := []string{fmt.Sprintf(`(?:%s:){6}(?:%[1]s:%[1]s|%s)`, group, ipv4)}
	for before := range 8 {
		form, after := "::", 7-before
		if before > 0 {
			form = fmt.Sprintf(`(?:%s:){%d}:`, group, before)
		}
		switch {
		case after >= 2:
			form += fmt.Sprintf(`(?:(?:%s:){0,%d}%[1]s|(?:%[1]s:){0,%[3]d}%s)?`, group, after-1, after-2, ipv4)
		case after == 1:
			form += `(?:` + group + `)?`
		}
		forms = append(forms, form)
	}
	return `(?:` + strings.Join(forms, "|") + `)`
}

// Formats holds the values of the keyword "format" that can be enforced on strings.
var Formats = func() map[string]Format {
	format := func(sure, possible string, maxLen int) Format {
		return Format{builtin(sure), builtin(`(?s)` + possible), maxLen}
	}
	authority := `//(?:(?:` + plainChar + `|:)*@)?(?:` + plainChar + `*|\[` + ipv6() + `\])(?::\d*)?` + segments
	absolute := scheme + `(?:` + authority + `|/?(?:` + pathChar + `+` + segments + `)?)` + query
	relative := `(?:` + authority + `|/(?:` + pathChar + `+` + segments + `)?` +
		`|(?:` + plainChar + `|@|%[[:xdigit:]]{2})+` + segments + `)?` + query
	uri, reference := format(absolute, scheme+`.*`, 0), format(absolute+`|`+relative, `.*`, 0)
	// 63 is the limit of one label, and 64 that of what precedes the @.
	host, mailbox := format(hostname, `.+`, 63), format(email, `.*@.*`, 64)
	uuid := `[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}`
	return map[string]Format{
		"date":                  format(date, `\d{4}-\d\d-\d\d`, 0),
		"time":                  format(fullTime, `\d\d:\d\d:\d\d.*`, 0),
		"date-time":             format(date+`T`+fullTime, `\d{4}-\d\d-\d\d.\d\d:\d\d:\d\d.*`, 0),
		"duration":              format(duration, `[+-]?[Pp].*`, 0),
		"email":                 mailbox,
		"idn-email":             mailbox,
		"hostname":              host,
		"idn-hostname":          host,
		"ipv4":                  format(ipv4, `\d+(?:\.\d+){3}`, 0),
		"ipv6":                  format(ipv6(), `[[:xdigit:]]*:.*`, 0),
		"uri":                   uri,
		"url":                   uri,
		"iri":                   uri,
		"uri-reference":         reference,
		"iri-reference":         reference,
		"uuid":                  format(uuid, uuid, 0),
		"json-pointer":          format(pointer, pointer, 0),
		"relative-json-pointer": format(`(?:0|[1-9]\d*)(?:#|`+pointer+`)`, `\d.*`, 0),
		"byte":                  format(`(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?`, `.*`, 0),
	}
}()
