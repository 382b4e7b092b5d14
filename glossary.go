package plumb

import (
	"io"
	"slices"

	"github.com/plumb/plumb/internal/translate"
)

// A Term says how a word or phrase is to be translated.
type Term struct {
	// Source is found as whole words. In lower case it matches any case, and otherwise only as written.
	Source string
	// Targets are its forms in the translation, any one of which will do. The first is preferred.
	Targets []string
}

// Glossary has [Generator.Translate] translate each term as given, wherever it
// occurs. Of terms that overlap, the first and longest counts. Glossaries add up.
func Glossary(terms ...Term) Option {
	var g glossary
	for _, term := range terms {
		if err := g.index.Add(translate.Term(term)); err != nil {
			g.fault = err.Error()
			break
		}
	}
	return Option{"Glossary", opening | translating, func(s *settings) {
		s.glossaries = append(slices.Clip(s.glossaries), g)
	}}
}

// A glossary is what one Glossary option gave.
type glossary struct {
	index translate.Glossary
	fault string // of the first bad term
}

// ReadGlossary reads a term a line: its source and then its target forms, with
// tabs between them. Blank lines and those that begin with "#" are passed over.
// A bad line is refused by its number, in an error that calls the file name.
func ReadGlossary(name string, r io.Reader) ([]Term, error) {
	read, err := translate.ReadTerms(name, r)
	if err != nil {
		return nil, err
	}
	terms := make([]Term, len(read))
	for i, term := range read {
		terms[i] = Term(term)
	}
	return terms, nil
}
