package smoothing

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/plumb/plumb/cmd/plumb/internal/study/report"
	"github.com/plumb/plumb/internal/file/atomicfile"
)

// write saves the tables, the figures and the outputs of the settings, and returns the tables.
func (s *study) write(settings []setting) ([]report.Table, error) {
	quality, length := s.byLength()
	tables := []report.Table{
		s.systemsTable(), s.table1(), chartTable("Figure 2", quality, points), chartTable("Figure 3", length, fraction),
	}
	if !s.NoLists {
		reliability, confidence := s.reliability()
		if err := report.SaveFigure(filepath.Join(s.Dir, "reliability.svg"), reliability...); err != nil {
			return nil, err
		}
		tables = append(tables, s.table2(), confidence)
	}
	if !s.NoExact {
		tables = append(tables, s.exactTable())
	}
	var failures []error
	add := func(t report.Table, err error) { tables, failures = append(tables, t), append(failures, err) }
	if len(s.validation) > 0 && !s.NoRemedies {
		add(s.validationTable(), nil)
	}
	if !s.NoRemedies {
		add(s.remedyTable())
	}
	if s.ROUGE {
		add(s.rougeTable())
	}
	for _, system := range s.systems {
		add(s.details(system))
	}
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	return tables, errors.Join(
		report.SaveTables(filepath.Join(s.Dir, "tables.md"), tables...),
		report.SaveFigure(filepath.Join(s.Dir, "figure1.svg"), s.figure1()),
		report.SaveFigure(filepath.Join(s.Dir, "figures2-3.svg"), quality, length),
		s.writeOutputs(filepath.Join(s.Dir, "outputs"), settings))
}

// writeOutputs saves the test set's references and each setting's outputs as aligned files, for other metrics.
func (s *study) writeOutputs(dir string, settings []setting) error {
	files := make(map[string][]string)
	for _, sentence := range s.test {
		files["references"] = append(files["references"], tidy(sentence.Reference))
	}
	for _, how := range settings {
		if how.method == exact || how.method == confident || files[how.key()] != nil {
			continue
		}
		for _, o := range s.outcomes(s.test, how) {
			files[how.key()] = append(files[how.key()], o.Text)
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for name, lines := range files {
		err := atomicfile.Write(filepath.Join(dir, name+".txt"), func(w io.Writer) error {
			for _, line := range lines {
				if _, err := fmt.Fprintln(w, line); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
