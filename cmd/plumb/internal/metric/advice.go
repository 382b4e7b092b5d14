package metric

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"strings"
)

// adviseOnPair warns, once each, of signs that a row is not read as it was meant.
func (in *pairInput) adviseOnPair(p textPair) {
	row := p.row
	if p.listedReference {
		in.env.Log.WarnOnce("the list in %q is read as the sentences of one reference; if they are separate references, add -references-field %[1]s",
			*in.referenceField)
	}
	if len(row) == 1 {
		return
	}
	first := bytes.Trim(row[0].id(), `"`)
	for _, cell := range row[1:] {
		if id := bytes.Trim(cell.id(), `"`); first != nil && id != nil && !bytes.Equal(id, first) {
			in.env.Log.WarnOnce("record %d has the id %s in %s and %s in %s; records are paired by their order, not by id",
				cell.number, first, row[0].file.Name(), id, cell.file.Name())
		}
	}
}

// adviseAtEnd is given the first cell of the last row.
func (in *pairInput) adviseAtEnd(last rowCell) {
	if last.number == 1 {
		in.adviseOnColumns(last)
	}
	switch {
	case in.perLine > 1 && in.tabbed.found > 0:
		in.env.Log.Warnf("%d of %d lines of references have more tabs than -num-refs %d asks for; the last reference takes the rest",
			in.tabbed.found, in.tabbed.of, in.perLine)
	case in.tabbed.percent() >= 25:
		in.env.Log.Warnf("%d of %d references have a tab in them; if tabs separate several references, give their number with -num-refs",
			in.tabbed.found, in.tabbed.of)
	}
	if in.quoted.percent() > 50 {
		in.env.Log.Warnf("%d of %d lines have every reference in quotes, as a spreadsheet may save them; the quotes count as text",
			in.quoted.found, in.quoted.of)
	}
}

func isUnquoted(text string) bool {
	return !strings.HasPrefix(text, `"`) || !strings.HasSuffix(text, `"`)
}

// adviseOnNames is for references that follow the candidates on the command line,
// where a pattern such as hyp.*.de puts other systems in their place.
func (in *pairInput) adviseOnNames() {
	if len(in.references) < 2 {
		return
	}
	const distinctive = 3 // bytes at the start of a name
	first, last := in.references[0], in.references[len(in.references)-1]
	if sharedStart(first, in.systems[0]) >= sharedStart(first, last)+distinctive {
		in.env.Log.Warnf("%s is read as references, though it is named like the candidates; to score several systems, put -reference %s before them", first, last)
	}
}

// sharedStart returns how many bytes two files' names begin with in common.
func sharedStart(a, b string) (n int) {
	a, b = filepath.Base(a), filepath.Base(b)
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// adviseOnColumns is for a file's only row. Lists of one length are how a table is saved by columns.
func (in *pairInput) adviseOnColumns(only rowCell) {
	if only.record == nil || len(in.references) > 0 {
		return
	}
	candidates, _ := only.record.Texts(*in.candidateField)
	references, _ := only.record.Texts(*in.referenceField)
	if len(candidates) > 1 && len(candidates) == len(references) {
		in.env.Log.Warnf("the lists are read as the sentences of one pair; if they are %d pairs, give each a record of its own", len(candidates))
	}
}

// id returns the record's id, or nil.
func (c rowCell) id() json.RawMessage {
	var id json.RawMessage
	if c.record == nil || !c.record.Has("id") || c.record.Decode("id", &id) != nil {
		return nil
	}
	return id
}
