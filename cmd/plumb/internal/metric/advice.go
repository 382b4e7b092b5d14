package metric

import "bytes"

// A symptom counts how many of some things show a sign of a mistake.
type symptom struct{ found, of int64 }

func (s *symptom) observe(found bool) {
	s.of++
	if found {
		s.found++
	}
}

func (s symptom) percent() float64 { return 100 * float64(s.found) / float64(max(s.of, 1)) }

// adviseOnPair warns, once each, of a list that may be several references, and of records whose ids differ.
func (in *pairInput) adviseOnPair(p textPair) {
	if p.listedReference {
		in.env.Log.WarnOnce("the list in %q is read as the sentences of one reference; "+
			"if they are separate references, add -references-field %[1]s", *in.referenceField)
	}
	if len(p.row) == 1 {
		return
	}
	first := bytes.Trim(p.row[0].id(), `"`)
	for _, cell := range p.row[1:] {
		id := bytes.Trim(cell.id(), `"`)
		if first != nil && id != nil && !bytes.Equal(id, first) {
			in.env.Log.WarnOnce("record %d has the id %s in %s and %s in %s; records are paired by order, not by id",
				cell.number, first, p.row[0].file.Name(), id, cell.file.Name())
		}
	}
}

// adviseOnTabs warns of lines that seem to hold more references than -num-refs says.
func (in *pairInput) adviseOnTabs() {
	switch {
	case in.perLine > 1 && in.tabbed.found > 0:
		in.env.Log.Warnf("%d of %d lines of references have more tabs than -num-refs %d asks for; "+
			"the last reference takes the rest", in.tabbed.found, in.tabbed.of, in.perLine)
	case in.tabbed.percent() >= 25:
		in.env.Log.Warnf("%d of %d references have a tab in them; "+
			"if tabs separate several references, give their number with -num-refs", in.tabbed.found, in.tabbed.of)
	}
}
