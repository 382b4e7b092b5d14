package translate

import "context"

// This file serves callers that search plain sentences themselves, and want only that nothing is left out.

// An Omission is a translation of a sentence that is far too short, or lacks one of its numbers.
type Omission struct {
	query query
	first *draft
}

// FindOmission returns the omission in a reply for a sentence, or nil.
func FindOmission(sentence string, reply Reply) *Omission {
	q := query{text: sentence}
	o := &Omission{q, new(translator).judge(q, reply)}
	if omitted(o.first) == "" {
		return nil
	}
	return o
}

func omitted(d *draft) string {
	for _, f := range d.flaws {
		if f.kind == tooShort || f.kind == numberChanged || f.kind == numberForced {
			return f.text
		}
	}
	return ""
}

// String says what is wrong, to follow "the translation".
func (o *Omission) String() string { return omitted(o.first) }

// Request asks for a translation without the omission.
func (o *Omission) Request(ctx context.Context) Request {
	return new(translator).secondRequest(ctx, o.query, o.first)
}

// IsMendedBy reports whether the reply to that request has nothing wrong with it.
func (o *Omission) IsMendedBy(reply Reply) bool {
	second := new(translator).judge(o.query, reply)
	if o.first.has(numberChanged) && !second.has(numberChanged) {
		o.query.judgeRequiredNumbers(o.first, second)
	}
	return len(second.flaws) == 0
}
