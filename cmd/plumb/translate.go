package main

import (
	"context"
	"io"
	"regexp"
	"strings"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/document"
)

func init() {
	register(command{
		name:    "translate",
		args:    "-model NAME|DIR|URL [FILE]",
		summary: "translate a document of text, Markdown or HTML, and keep its layout",
		help: `Translates FILE, or standard input, sentence by sentence, and prints it with its
layout kept, a paragraph as soon as it is finished. Code, addresses and
placeholders come through untouched. A sentence that stays in doubt gets a
warning on standard error.

A glossary has a term a line: the source, a tab, and its translation, or several
forms of it with tabs between them.

  plumb translate -model google-t5/t5-small -to de README.md > README.de.md`,
		run: runTranslate,
	})
}

var charset = regexp.MustCompile(`(?i)<meta\b[^>]*\bcharset\s*=\s*["']?([\w-]+)`)

func runTranslate(ctx context.Context, e *env, args []string) error {
	model, task, search := e.modelFlags(), e.taskFlags(), e.searchFlags()
	var format document.Format
	e.flags.Func("format", "the document's `markup`: text, markdown or html (default by the file's extension, or else text)", func(name string) error {
		return format.UnmarshalText([]byte(name))
	})
	glossary := e.flags.String("glossary", "", "translate the terms of this `file` as it says")
	asJSON := e.flags.Bool("json", false, "print a JSON object with the document, each sentence beside its translation, and the warnings")
	files, err := e.parse(args)
	if err != nil {
		return err
	}
	if err := search.check(); err != nil {
		return err
	}
	if e.isSet("n-best") && !e.isSet("mbr") && !e.uses("consensus") {
		return usagef("-n-best needs -mbr or -consensus here, since a document has room for one translation")
	}
	terms, err := e.readGlossary(ctx, *glossary)
	if err != nil {
		return err
	}
	file, err := e.openOne(ctx, files)
	if err != nil {
		return err
	}
	defer file.Close()
	source, err := file.Whole()
	if err != nil {
		return err
	}
	if !e.isSet("format") {
		if format = document.FormatOf(strings.TrimSuffix(file.Name(), ".gz")); format == document.Text {
			e.adviseOnProse(file.Name())
		}
	}
	g, err := search.open(ctx, model, task.options()...)
	if err != nil {
		return err
	}

	if declared := charset.FindStringSubmatch(source.Text); format == document.HTML && declared != nil && !strings.EqualFold(declared[1], "utf-8") {
		e.warnf("the page declares the charset %s, and its translation is in UTF-8: change that tag", declared[1])
	}
	bar, mark := e.byteProgress("translating", int64(len(source.Text))), ""
	if source.BOM {
		mark = "\uFEFF"
	}
	translation, err := g.Translate(ctx, source.Text, plumb.Format(format), plumb.Glossary(terms...),
		plumb.Progress(func(done, _ int) { bar.set(int64(done)) }),
		when(!*asJSON, plumb.Stream(func(piece string) {
			if isTerminal(e.stdout) {
				e.endProgress() // it would wipe the unfinished line
			}
			_, _ = io.WriteString(e.stdout, mark+piece) // a failure cancels the command
			mark = ""
		})))
	e.endProgress()
	e.warnOfTranslation(source.Text, translation)
	if err != nil || !*asJSON {
		return inFlags(err)
	}
	for i := range translation.Sentences {
		s := &translation.Sentences[i]
		s.Start, s.End = source.Offset(s.Start), source.Offset(s.End)
	}
	return e.printJSON(translation)
}

func (e *env) readGlossary(ctx context.Context, path string) ([]plumb.Term, error) {
	if path == "" {
		return nil, nil
	}
	file, err := e.open(ctx, path)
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

func (e *env) warnOfTranslation(source string, t plumb.Translation) {
	w := e.newWarner()
	for _, warning := range t.Warnings {
		if warning.Kind == plumb.WarnModel {
			w.warn(0, warning)
		}
	}
	line, counted := 1, 0
	for _, s := range t.Sentences {
		line, counted = line+strings.Count(source[counted:s.Start], "\n"), s.Start
		for _, warning := range s.Warnings {
			w.warn(line, warning)
		}
	}
	w.finish()
}
