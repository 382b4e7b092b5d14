package main

import (
	"bytes"
	"encoding/json"
)

// adviseOnRow warns, once each, of signs that a row is not read as it was meant.
func (in *pairInput) adviseOnRow(row []rowCell, p textPair) {
	if p.listedReference {
		in.env.warnOnce("the list in %q is read as the sentences of one reference; if they are separate references, add -references-field %[1]s",
			*in.referenceField)
	}
	if len(row) == 1 {
		return
	}
	first := row[0].id()
	for _, cell := range row[1:] {
		if id := cell.id(); first != nil && id != nil && !bytes.Equal(id, first) {
			in.env.warnOnce("record %d has the id %s in %s and %s in %s; records are paired by their order, not by id",
				cell.number, first, row[0].file.Name(), id, cell.file.Name())
		}
	}
}

// adviseOnColumns is for a file's only row. Lists of one length are how a table is saved by columns.
func (in *pairInput) adviseOnColumns(only rowCell) {
	if only.record == nil || len(in.paths) > 1 {
		return
	}
	candidates, _ := only.record.Texts(*in.candidateField)
	references, _ := only.record.Texts(*in.referenceField)
	if len(candidates) > 1 && len(candidates) == len(references) {
		in.env.warnf("the lists are read as the sentences of one pair; if they are %d pairs, give each a record of its own", len(candidates))
	}
}

// id returns the record's id without any quotes, or nil.
func (c rowCell) id() []byte {
	var id json.RawMessage
	if c.record == nil || !c.record.Has("id") || c.record.Decode("id", &id) != nil {
		return nil
	}
	return bytes.Trim(id, `"`)
}
