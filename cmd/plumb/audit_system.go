package main

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/extractive"
)

// systemFlags choose a summarizer to audit that is not a policy.
type systemFlags struct {
	env                    *env
	model                  *modelFlags
	source                 *sourceFlags
	search                 *searchFlags
	ofModel                []string // the names of the flags of those three
	export, imported, save string
	timeout                time.Duration

	// check sets the rest, unless the summarizer is a policy.
	name     string // for a legend
	identity string // all that the command line says of it, for -save
	answer   func(context.Context, *answerSheet) error
}

// systemFlags is called before other flags are declared.
func (e *env) systemFlags() *systemFlags {
	f := &systemFlags{env: e, model: e.modelFlags(), source: e.sourceFlags(), search: &searchFlags{env: e}}
	f.search.intFlag("width", "with -model, keep `n` hypotheses at each step", plumb.Width)
	f.search.intFlag("min-len", "with -model, write at least `n` tokens", plumb.MinLen)
	f.search.intFlag("max-len", "with -model, write at most `n` tokens", plumb.MaxLen)
	e.flags.VisitAll(func(declared *flag.Flag) { f.ofModel = append(f.ofModel, declared.Name) })
	e.flags.StringVar(&f.export, "export", "", "do not audit: write the perturbed documents to this `file`, or to standard output for -")
	e.flags.StringVar(&f.imported, "import", "", "audit the answers in this `file`, to what -export wrote for the same documents and -seed")
	e.flags.StringVar(&f.save, "save", "", "add each answer of the COMMAND or -model to this `file`, and ask for none that it has already")
	e.flags.DurationVar(&f.timeout, "timeout", 10*time.Minute, "stop a COMMAND that gives no answer for this `long`; 0 waits for ever")
	return f
}

// check finds which summarizer the command line names, and refuses the flags that mean nothing for it.
func (f *systemFlags) check(program []string) error {
	e := f.env
	var named []string
	for _, name := range []string{"policy", "model", "import", "export"} {
		if e.isSet(name) {
			named = append(named, "-"+name)
		}
	}
	if program != nil {
		named = append(named, "a command")
	}
	if len(named) > 1 {
		return usagef("%s does not go with %s", named[0], named[1])
	}
	for _, rule := range []struct {
		flags []string
		holds bool
		fault string
	}{
		{f.ofModel, e.isSet("model"), "needs -model"},
		{[]string{"timeout"}, program != nil, "needs a command, after the files and --"},
		{[]string{"timeout"}, f.timeout >= 0, "may not be negative"},
		{[]string{"save"}, program != nil || e.isSet("model"), "needs a command or -model"},
		{[]string{"save"}, f.save != "" && f.save != "-", "needs the name of a file"},
		{[]string{"free-length", "block-trigrams"}, len(named) == 0 || e.isSet("policy"), "is only for a -policy"},
		{[]string{"figure", "n", "words", "chars"}, !e.isSet("export"), "does not go with -export; give it with -import"},
	} {
		if i := slices.IndexFunc(rule.flags, e.isSet); i >= 0 && !rule.holds {
			return usagef("-%s %s", rule.flags[i], rule.fault)
		}
	}

	switch {
	case program != nil:
		f.name, f.identity = programName(program), strings.Join(program, " ")
		f.answer = func(ctx context.Context, sheet *answerSheet) error { return askCommand(ctx, sheet, program, f.timeout) }
	case e.isSet("model"):
		f.name, f.answer = filepath.Base(f.model.name), f.askModel
		for _, name := range f.ofModel {
			if values := e.flagValues[name]; len(values) > 0 {
				f.identity = strings.TrimSpace(fmt.Sprintf("%s -%s=%s", f.identity, name, values[len(values)-1]))
			}
		}
	case e.isSet("import"):
		f.name = filepath.Base(f.imported)
		f.answer = func(ctx context.Context, sheet *answerSheet) error { return sheet.importAll(ctx, f.imported) }
	}
	return nil
}

// programName returns the script that a program is given, if any, and else the program.
func programName(program []string) string {
	if len(program) > 1 && !strings.HasPrefix(program[1], "-") && filepath.Ext(program[1]) != "" {
		return filepath.Base(program[1])
	}
	return filepath.Base(program[0])
}

// system takes the file and line of each sample.
func (f *systemFlags) system(places []string) extractive.System {
	return func(ctx context.Context, cases []extractive.Case) (answers []extractive.Answer, err error) {
		sheet := newAnswerSheet(f.env, cases, places)
		if f.save != "" {
			if err := sheet.resume(ctx, f.save, f.identity); err != nil {
				return nil, err
			}
			defer func() { err = sheet.closeSaved(err) }()
		}
		if sheet.left > 0 {
			sheet.bar = f.env.progress("summarizing", int64(sheet.left))
			err = f.answer(ctx, sheet)
		}
		return sheet.answers, err
	}
}

// askModel has -model write a summary of each open case.
func (f *systemFlags) askModel(ctx context.Context, sheet *answerSheet) error {
	g, err := f.model.open(ctx, f.env, slices.Concat(f.source.options(), f.search.options)...)
	if err != nil {
		return err
	}
	open := sheet.open()
	sheet.bar = f.env.progress("summarizing", int64(len(open))) // a download's bar has replaced it
	texts := func(yield func(string) bool) {
		for _, i := range open {
			// Summarizers are trained on running text.
			if !yield(strings.Join(sentencesOf(sheet.cases[i]), " ")) {
				return
			}
		}
	}

	warned := map[plumb.WarningKind]int{}
	var kinds []plumb.Warning // the first of each
	defer func() {
		for _, w := range kinds {
			f.env.warnf("%s; warnings of this kind: %d", w.Text, warned[w.Kind])
		}
	}()
	done := 0
	for result, err := range g.GenerateAll(ctx, texts) {
		if err != nil {
			return fmt.Errorf("%s: %w", sheet.describe(open[done]), inFlags(err))
		}
		for _, w := range result.Warnings {
			if warned[w.Kind]++; warned[w.Kind] == 1 {
				kinds = append(kinds, plumb.Warning{Kind: w.Kind, Text: sheet.describe(open[done]) + ": " + w.Text})
			}
		}
		if err := sheet.enter(open[done], extractive.Answer{Text: result.Text}); err != nil {
			return err
		}
		if done++; done == len(open) {
			break
		}
	}
	return nil
}
