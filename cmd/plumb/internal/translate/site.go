package translate

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/cmd/plumb/internal/model"
	"github.com/plumb/plumb/internal/file/atomicfile"
)

// A site is the files of a run with -out.
type site struct {
	*command
	ledger   *ledger
	settings string // the digest of all that decides a translation but its source

	pages    []*page        // that could be read
	sources  []plumb.Source // of those
	dueBytes int64

	written, upToDate, failed int
}

// translateSite translates the files that the folder of -out does not have yet. One that fails does not stop the rest.
func (c *command) translateSite(ctx context.Context, paths []string) error {
	pages, err := c.findPages(paths)
	if err != nil {
		return err
	}
	s := &site{command: c, settings: c.settingsDigest()}
	if s.ledger, err = readLedger(c.out); err != nil {
		return err
	}
	for _, p := range pages {
		err := s.add(ctx, p)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			s.fail(err)
		}
	}
	if slices.ContainsFunc(s.sources, func(source plumb.Source) bool { return !source.Skip }) {
		err = s.translate(ctx)
	}
	c.Log.EndProgress()
	if err == nil || s.written > 0 {
		c.Log.Notef("%s: %d written, %d up to date", c.out, s.written, s.upToDate)
	}
	if errors.Is(err, context.Canceled) {
		c.Log.Notef("the finished sentences are kept; run the same command to go on")
	}
	if err == nil && s.failed > 0 {
		return fmt.Errorf("%d of %d files were not translated", s.failed, len(pages))
	}
	return err
}

// settingsDigest sums up the glossary and the flags that can change a translation.
func (c *command) settingsDigest() string {
	settings := fmt.Sprintf("%q", c.terms)
	c.Flags.Visit(func(f *flag.Flag) {
		if !slices.Contains([]string{"out", "json", "glossary", "batch"}, f.Name) {
			settings += fmt.Sprintf(" %s=%q", f.Name, c.Flags.Typed(f.Name))
		}
	})
	return digest(settings)
}

func (s *site) sourceDigest(p *page) string { return digest(s.settings + p.mark() + p.Text) }

func (s *site) fail(err error) {
	s.failed++
	s.Log.Notef("%v", err)
}

// add reads a page, and finds out whether it is due. One that is not still has links to the others.
func (s *site) add(ctx context.Context, p *page) (err error) {
	if p.input, err = s.read(ctx, p.path, p.formatApplies); err != nil {
		return err
	}
	state, err := s.ledger.stateOf(p.target, s.sourceDigest(p))
	if err != nil {
		return err
	}
	s.pages = append(s.pages, p)
	s.sources = append(s.sources, plumb.Source{Text: p.Text, Format: p.format, Skip: state != due})
	switch state {
	case due:
		s.dueBytes += int64(len(p.Text))
	case upToDate:
		s.upToDate++
	case foreign:
		s.Log.Warnf("%s is left alone, since someone else wrote or changed it; remove it to have it translated",
			filepath.Join(s.out, p.target))
	}
	return nil
}

// translate writes the pages that are due. Until all are written, a journal beside them has the finished sentences.
func (s *site) translate(ctx context.Context) error {
	g, err := s.openModel(ctx)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.out, 0o777); err != nil {
		return err
	}
	path := filepath.Join(s.out, ".plumb-journal-"+s.settings)
	journal, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	err = s.translateWith(ctx, g, journal)
	info, _ := journal.Stat()
	if closeErr := journal.Close(); err != nil && info != nil && info.Size() > 0 {
		return errors.Join(err, closeErr)
	}
	return errors.Join(err, os.Remove(path))
}

func (s *site) translateWith(ctx context.Context, g *plumb.Generator, journal io.ReadWriter) error {
	bar := s.Log.ByteProgress("translating", s.dueBytes)
	var doneBytes int64 // of the pages before the one under way
	progress := plumb.Progress(func(done, _ int) { bar.Set(doneBytes + int64(done)) })
	aboutModel := model.NewWarner(s.Log)
	next := 0
	for translation, err := range g.TranslateAll(ctx, s.sources, plumb.Journal(journal), progress) {
		p, skipped := s.pages[next], s.sources[next].Skip
		next++
		switch {
		case errors.Is(err, plumb.ErrDocument):
			s.fail(fmt.Errorf("%s: %w", p.path, err))
			continue
		case err == nil && skipped:
			continue
		case err == nil:
			err = s.write(p, translation.Text)
		}
		doneBytes += int64(len(p.Text))
		for line, warning := range p.warnings(translation) {
			if warning.Kind == plumb.WarnModel {
				aboutModel.Warn(0, warning)
			} else {
				s.Log.Warnf("%s: line %d: %s", p.path, line, model.WarningText(warning))
			}
		}
		if s.asJSON && (err == nil || len(translation.Sentences) > 0) {
			record := p.record(translation, err)
			record.File = p.path
			_ = s.Out.JSON(record) // a failure cancels the command
		}
		if err != nil {
			return model.InFlags(err)
		}
	}
	return nil
}

func (s *site) write(p *page, translation string) error {
	path, content := filepath.Join(s.out, p.target), p.mark()+translation
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := s.ledger.add(p.target, s.sourceDigest(p), content); err != nil {
		return err
	}
	err := atomicfile.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	})
	if err == nil {
		s.written++
	}
	return err
}
