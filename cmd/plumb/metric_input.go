package main

import (
	"context"
	"iter"
	"slices"

	"github.com/plumb/plumb/internal/file/textio"
)

// The limits on one pair. The time of ROUGE-L grows with the square of the first.
const (
	maxScoredBytes = 4 << 20 // of a candidate or a reference: about 700,000 words
	maxReferences  = 1000
)

// A textPair is a candidate with its references.
type textPair struct {
	number     int // from 1
	candidate  string
	baseline   string // another system's candidate, in a comparison
	references []string

	// listedReference says that the one reference came as a list of several
	// strings though the candidate did not, so they may have been meant as several.
	listedReference bool
}

func (p textPair) bytes() int {
	n := len(p.candidate) + len(p.baseline)
	for _, reference := range p.references {
		n += len(reference)
	}
	return n
}

// A pairInput says where the pairs are.
type pairInput struct {
	env      *env
	paths    []string // one file of records, or the candidates and then the references
	baseline string

	candidateField, referenceField, referencesField *string

	rewrite func(text string) string // if set, is applied to every text
}

func newPairInput(e *env) *pairInput {
	in := &pairInput{
		env:             e,
		candidateField:  e.fieldFlag("candidate", "the text to score"),
		referenceField:  e.fieldFlag("reference", "the one reference"),
		referencesField: e.fieldFlag("references", "a list of several references"),
	}
	e.flags.StringVar(&in.baseline, "baseline", "", "test the difference from the system whose candidates are in this `file`")
	return in
}

// pairs yields the pairs in order. An error ends the sequence.
func (in *pairInput) pairs(ctx context.Context) iter.Seq2[textPair, error] {
	return func(yield func(textPair, error) bool) {
		files, err := in.open(ctx)
		defer func() {
			for _, f := range files {
				_ = f.Close()
			}
		}()
		if err != nil {
			yield(textPair{}, err)
			return
		}
		var last rowCell
		for row, err := range rowsOf(files) {
			var p textPair
			if err == nil {
				p, err = in.pairOf(row)
			}
			if err == nil {
				err = ctx.Err()
			}
			if err == nil {
				in.adviseOnRow(row, p)
				last = row[0]
			}
			if !yield(p, err) || err != nil {
				return
			}
		}
		if last.number == 1 {
			in.adviseOnColumns(last)
		}
	}
}

// open returns the files that it could open, with the baseline's last.
func (in *pairInput) open(ctx context.Context) (files []*textio.Reader, err error) {
	paths := in.paths
	if in.baseline != "" {
		paths = append(slices.Clone(paths), in.baseline)
	}
	for _, path := range paths {
		f, err := in.env.open(ctx, path)
		if err != nil {
			return files, err
		}
		files = append(files, f)
	}
	if len(in.paths) == 1 && !files[0].HoldsRecords() {
		for _, err := range files[0].Lines() {
			if err != nil {
				return files, err
			}
			return files, files[0].Errorf(1, "want JSON records with %q and %q; for plain text, name a file of references too, after the candidates' (- is standard input)",
				*in.candidateField, *in.referenceField)
		}
	}
	return files, nil
}

func (in *pairInput) pairOf(row []rowCell) (p textPair, err error) {
	p.number = row[0].number
	if p.candidate, err = in.candidateIn(row[0]); err != nil {
		return p, err
	}
	for _, cell := range row[min(1, len(in.paths)-1):len(in.paths)] {
		references, err := in.referencesIn(cell)
		if err != nil {
			return p, err
		}
		if p.references = append(p.references, references...); len(p.references) > maxReferences {
			return p, cell.errorf("%d references; the limit is %d", len(p.references), maxReferences)
		}
		if cell.record != nil && len(references) == 1 && in.isListOfSeveral(cell.record, *in.referenceField) {
			p.listedReference = row[0].record == nil || !row[0].record.IsList(*in.candidateField)
		}
	}
	if in.baseline == "" {
		return p, nil
	}
	last := row[len(row)-1]
	if len(in.paths) == 1 && last.record != nil && (last.record.Has(*in.referenceField) || last.record.Has(*in.referencesField)) {
		references, err := in.referencesIn(last)
		if err != nil {
			return p, err
		}
		if !slices.Equal(references, p.references) {
			return p, last.errorf("the references differ from those of pair %d of %s; want the same pairs in the same order",
				p.number, row[0].file.Name())
		}
	}
	p.baseline, err = in.candidateIn(last)
	return p, err
}

func (in *pairInput) isListOfSeveral(record *textio.Record, field string) bool {
	if !record.IsList(field) {
		return false
	}
	items, _ := record.Texts(field)
	return len(items) > 1
}

func (in *pairInput) candidateIn(cell rowCell) (string, error) {
	return in.textIn(cell, *in.candidateField)
}

// textIn returns a cell's line, or the named field of its record.
func (in *pairInput) textIn(cell rowCell, field string) (string, error) {
	if cell.record == nil {
		return in.admit(cell, cell.line)
	}
	text, err := cell.record.Text(field)
	if err != nil {
		return "", err
	}
	return in.admit(cell, text)
}

func (in *pairInput) referencesIn(cell rowCell) ([]string, error) {
	one, several := *in.referenceField, *in.referencesField
	wantOne, wantSeveral := in.env.isSet("reference-field"), in.env.isSet("references-field")
	if wantOne == wantSeveral && cell.record != nil {
		wantSeveral = cell.record.Has(several)
		if wantSeveral && cell.record.Has(one) {
			return nil, cell.errorf("the record has both %q and %q; choose with -reference-field or -references-field", one, several)
		}
	}
	if cell.record == nil || !wantSeveral {
		reference, err := in.textIn(cell, one)
		return []string{reference}, err
	}
	references, err := cell.record.Texts(several)
	if err != nil {
		return nil, err
	}
	if len(references) == 0 {
		return nil, cell.errorf("field %q is an empty list; want at least one reference", several)
	}
	for i, reference := range references {
		if references[i], err = in.admit(cell, reference); err != nil {
			return nil, err
		}
	}
	return references, nil
}

// admit checks the size of a text and rewrites it.
func (in *pairInput) admit(cell rowCell, text string) (string, error) {
	if len(text) > maxScoredBytes {
		return "", cell.errorf("a text of %d bytes; the limit is %d", len(text), maxScoredBytes)
	}
	if in.rewrite != nil {
		text = in.rewrite(text)
	}
	return text, nil
}
