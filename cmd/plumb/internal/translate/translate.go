// Package translate has the command that translates documents.
package translate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/corpus"
	"github.com/plumb/plumb/cmd/plumb/internal/model"
	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/internal/file/textio"
)

// Command is plumb translate.
var Command = cli.Command{
	Name:    "translate",
	Args:    "-model NAME|DIR|URL [FILE]\n-model NAME|DIR|URL -out DIR FILE|FOLDER...",
	Summary: "translate a document, a catalogue, subtitles or a whole site, and keep its structure",
	Help: `Translates FILE, or standard input, sentence by sentence, and prints it as it is
finished. Only words are translated: markup, code, addresses, placeholders and
numbers come through. A sentence that cannot be translated so stays as it was,
with a warning on standard error.

With -out, it translates several files, or the documents in a folder, into DIR.
A file appears there when it is whole. Run it again to go on after an interrupt,
or to translate the files that have changed.

A glossary has a term a line: the source, a tab, and its translation, or several
forms of it with tabs between them.

  plumb translate -model google-t5/t5-small -to de README.md > README.de.md
  plumb translate -model google-t5/t5-small -to de -out site/de site/en`,
	Run: run,
}

// A command is one run of plumb translate.
type command struct {
	*cli.Env
	checkpoint *model.Flags
	task       *model.TaskFlags
	search     *model.SearchFlags

	format   document.Format
	glossary string
	out      string
	asJSON   bool

	terms []plumb.Term
}

func run(ctx context.Context, e *cli.Env, args []string) error {
	c := &command{Env: e, checkpoint: model.NewFlags(e), task: model.NewTaskFlags(e), search: model.NewSearchFlags(e)}
	e.Flags.Func("format",
		"the input's `format`: text, markdown, mdx, html, po, json, srt or vtt (default by the file's extension)",
		func(name string) error { return c.format.UnmarshalText([]byte(name)) })
	e.Flags.InputVar(&c.glossary, "glossary", "translate the terms of this `file` as it says")
	e.Flags.OutputVar(&c.out, "out", "write the translations into this `folder`")
	e.Flags.BoolVar(&c.asJSON, "json", false,
		"print a JSON object for each document, with each sentence beside its translation, and the warnings")
	paths, err := e.Flags.Parse(args)
	if err != nil {
		return err
	}
	if err := c.search.Check(); err != nil {
		return err
	}
	if e.Flags.IsSet("n-best") && !e.Flags.IsSet("mbr") && !e.Flags.IsOn("consensus") {
		return cli.Usagef("-n-best needs -mbr or -consensus here, since a document has room for one translation")
	}
	if err := c.readGlossary(ctx); err != nil {
		return err
	}
	if e.Flags.IsSet("out") {
		return c.translateSite(ctx, paths)
	}
	if len(paths) > 1 || len(paths) == 1 && isFolder(paths[0]) {
		return cli.Usagef("give -out DIR to translate several files or a folder")
	}
	return c.translateOne(ctx, cli.OrStdin(paths)[0])
}

func (c *command) readGlossary(ctx context.Context) error {
	if c.glossary == "" {
		return nil
	}
	file, err := c.In.Open(ctx, c.glossary)
	if err != nil {
		return err
	}
	defer file.Close()
	whole, err := file.Whole()
	if err != nil {
		return err
	}
	c.terms, err = plumb.ReadGlossary(file.Name(), strings.NewReader(whole.Text))
	return err
}

func (c *command) openModel(ctx context.Context) (*plumb.Generator, error) {
	return c.search.Open(ctx, c.checkpoint, append(c.task.Options(), plumb.Glossary(c.terms...))...)
}

// An input is a document that has been read.
type input struct {
	*textio.Whole
	name   string
	format document.Format
}

// read reads a document, in the format of -format if that applies to it, and otherwise in that of its name.
func (c *command) read(ctx context.Context, path string, formatApplies bool) (*input, error) {
	file, err := c.In.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	in := &input{name: file.Name(), format: c.format}
	detects := !formatApplies || !c.Flags.IsSet("format")
	if detects {
		if in.format, err = document.Detect(in.name, ""); err != nil {
			return nil, cli.Usagef("%w; to read it as one of the formats that plumb has, give -format", err)
		}
	}
	if in.format == document.Mail || in.format == document.Mailbox {
		return nil, cli.Usagef("%s is mail, which is not rewritten in place: give its body as text or html", in.name)
	}
	if in.Whole, err = corpus.Whole(file, in.format); err != nil {
		return nil, err
	}
	if _, err := document.Detect(in.name, in.Text); detects && err != nil {
		return nil, cli.Usagef("%w; give -format", err)
	}
	// A fault in the file is told by its name, and before a model is loaded.
	if _, err := document.ParseContext(ctx, in.Text, in.format); err != nil {
		return nil, fmt.Errorf("%s: %w", in.name, err)
	}
	return in, nil
}

// mark returns the byte-order mark if the file had one, so that its translation has it too.
func (in *input) mark() string {
	if in.BOM {
		return "\uFEFF"
	}
	return ""
}

// translateOne translates a file to standard output.
func (c *command) translateOne(ctx context.Context, path string) error {
	in, err := c.read(ctx, path, true)
	if err != nil {
		return err
	}
	g, err := c.openModel(ctx)
	if err != nil {
		return err
	}
	bar := c.Log.ByteProgress("translating", int64(len(in.Text)))
	mark := in.mark()
	stream := func(piece string) {
		c.Out.Piece(mark + piece)
		mark = ""
	}
	translation, err := g.Translate(ctx, in.Text, plumb.Format(in.format), model.When(!c.asJSON, plumb.Stream(stream)),
		plumb.Progress(func(done, _ int) { bar.Set(int64(done)) }))
	c.Log.EndProgress()

	warner := model.NewWarner(c.Log)
	for line, warning := range in.warnings(translation) {
		warner.Warn(line, warning)
	}
	warner.Finish()
	if errors.Is(err, context.Canceled) {
		c.Log.Notef("%d sentences are finished; only with -out DIR can a second run go on from there",
			len(translation.Sentences))
	}
	if c.asJSON && (err == nil || len(translation.Sentences) > 0) {
		return cmp.Or(model.InFlags(err), c.Out.JSON(in.record(translation, err)))
	}
	return model.InFlags(err)
}
