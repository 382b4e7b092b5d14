// Package translate has the command that translates a document.
package translate

import (
	"context"
	"regexp"
	"strings"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/corpus"
	"github.com/plumb/plumb/cmd/plumb/internal/model"
	"github.com/plumb/plumb/document"
)

// Command is plumb translate.
var Command = cli.Command{
	Name:    "translate",
	Args:    "-model NAME|DIR|URL [FILE]",
	Summary: "translate a document of text, Markdown or HTML, and keep its layout",
	Help: `Translates FILE, or standard input, sentence by sentence, and prints it with its
layout kept, a paragraph as soon as it is finished. Code, addresses and
placeholders come through untouched. A sentence that stays in doubt gets a
warning on standard error.

A glossary has a term a line: the source, a tab, and its translation, or several
forms of it with tabs between them.

  plumb translate -model google-t5/t5-small -to de README.md > README.de.md`,
	Run: runTranslate,
}

var charset = regexp.MustCompile(`(?i)<meta\b[^>]*\bcharset\s*=\s*["']?([\w-]+)`)

func runTranslate(ctx context.Context, e *cli.Env, args []string) error {
	checkpoint, task, search := model.NewFlags(e), model.NewTaskFlags(e), model.NewSearchFlags(e)
	var format document.Format
	e.Flags.Func("format", "the document's `markup`: text, markdown or html (default by the file's extension, or else text)", func(name string) error {
		return format.UnmarshalText([]byte(name))
	})
	var glossary string
	e.Flags.InputVar(&glossary, "glossary", "translate the terms of this `file` as it says")
	asJSON := e.Flags.Bool("json", false, "print a JSON object with the document, each sentence beside its translation, and the warnings")
	files, err := e.Flags.Parse(args)
	if err != nil {
		return err
	}
	if err := search.Check(); err != nil {
		return err
	}
	if e.Flags.IsSet("n-best") && !e.Flags.IsSet("mbr") && !e.Flags.IsOn("consensus") {
		return cli.Usagef("-n-best needs -mbr or -consensus here, since a document has room for one translation")
	}
	terms, err := readGlossary(ctx, e, glossary)
	if err != nil {
		return err
	}
	file, err := e.In.OpenOne(ctx, files)
	if err != nil {
		return err
	}
	defer file.Close()
	if !e.Flags.IsSet("format") {
		format = document.FormatOf(strings.TrimSuffix(file.Name(), ".gz"))
	}
	source, err := corpus.Whole(file, format)
	if err != nil {
		return err
	}
	g, err := search.Open(ctx, checkpoint, task.Options()...)
	if err != nil {
		return err
	}

	if declared := charset.FindStringSubmatch(source.Text); format == document.HTML && declared != nil && !strings.EqualFold(declared[1], "utf-8") {
		e.Log.Warnf("the page declares the charset %s, and its translation is in UTF-8: change that tag", declared[1])
	}
	bar, mark := e.Log.ByteProgress("translating", int64(len(source.Text))), ""
	if source.BOM {
		mark = "\uFEFF"
	}
	translation, err := g.Translate(ctx, source.Text, plumb.Format(format), plumb.Glossary(terms...),
		plumb.Progress(func(done, _ int) { bar.Set(int64(done)) }),
		model.When(!*asJSON, plumb.Stream(func(piece string) {
			e.Out.Piece(mark + piece)
			mark = ""
		})))
	e.Log.EndProgress()
	warnOfTranslation(e, source.Text, translation)
	if err != nil || !*asJSON {
		return model.InFlags(err)
	}
	for i := range translation.Sentences {
		s := &translation.Sentences[i]
		s.Start, s.End = source.Offset(s.Start), source.Offset(s.End)
	}
	return e.Out.JSON(translation)
}

func readGlossary(ctx context.Context, e *cli.Env, path string) ([]plumb.Term, error) {
	if path == "" {
		return nil, nil
	}
	file, err := e.In.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	whole, err := file.Whole()
	if err != nil {
		return nil, err
	}
	return plumb.ReadGlossary(file.Name(), strings.NewReader(whole.Text))
}

func warnOfTranslation(e *cli.Env, source string, t plumb.Translation) {
	w := model.NewWarner(e.Log)
	for _, warning := range t.Warnings {
		if warning.Kind == plumb.WarnModel {
			w.Warn(0, warning)
		}
	}
	line, counted := 1, 0
	for _, s := range t.Sentences {
		line, counted = line+strings.Count(source[counted:s.Start], "\n"), s.Start
		for _, warning := range s.Warnings {
			w.Warn(line, warning)
		}
	}
	w.Finish()
}
