package audit

import (
	"context"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/beam"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
	"github.com/plumb/plumb/cmd/plumb/internal/model"
	"github.com/plumb/plumb/extractive"
)

// systemFlags choose a summarizer to audit that is not a policy.
type systemFlags struct {
	env                    *cli.Env
	model                  *model.Flags
	source                 *model.SourceFlags
	search                 *model.OptionFlags
	ofModel                []string // the names of the flags of those three
	export, imported, save string
	timeout                time.Duration
	seed                   uint64 // the audit's

	// check sets the rest, unless the summarizer is a policy.
	name     string // for a legend
	identity string // all that the command line says of it, for -save
	answer   func(context.Context, *answerSheet) error
}

// systemFlags is called before other flags are declared.
func newSystemFlags(e *cli.Env) *systemFlags {
	f := &systemFlags{
		env: e, model: model.NewFlags(e), source: model.NewSourceFlags(e), search: model.NewOptionFlags(e),
	}
	f.search.Int("width", "with -model, keep `n` hypotheses at each step", plumb.Width)
	f.search.Int("min-len", "with -model, write at least `n` tokens", plumb.MinLen)
	f.search.Int("max-len", "with -model, write at most `n` tokens", plumb.MaxLen)
	e.Flags.VisitAll(func(declared *flag.Flag) { f.ofModel = append(f.ofModel, declared.Name) })
	e.Flags.OutputVar(&f.export, "export",
		"do not audit: write the perturbed documents to this `file`, or to standard output for -")
	e.Flags.InputVar(&f.imported, "import",
		"audit the answers in this `file`, to what -export wrote for the same documents and -seed")
	e.Flags.OutputVar(&f.save, "save",
		"add each answer of the COMMAND or -model to this `file`, and ask for none that it has already")
	e.Flags.DurationVar(&f.timeout, "timeout", 10*time.Minute,
		"stop a COMMAND that gives no answer for this `long`; 0 waits for ever")
	return f
}

// check finds which summarizer the command line names, and refuses the flags that mean nothing for it.
func (f *systemFlags) check(program []string) error {
	e := f.env
	var named []string
	for _, name := range []string{"policy", "model", "import", "export"} {
		if e.Flags.IsSet(name) {
			named = append(named, "-"+name)
		}
	}
	if program != nil {
		named = append(named, "a command")
	}
	if len(named) > 1 {
		return cli.Usagef("%s does not go with %s", named[0], named[1])
	}
	for _, rule := range []struct {
		flags []string
		holds bool
		fault string
	}{
		{f.ofModel, e.Flags.IsSet("model"), "needs -model"},
		{[]string{"timeout"}, program != nil, "needs a command, after the files and --"},
		{[]string{"timeout"}, f.timeout >= 0, "may not be negative"},
		{[]string{"save"}, program != nil || e.Flags.IsSet("model"), "needs a command or -model"},
		{[]string{"save"}, f.save != "" && f.save != "-", "needs the name of a file"},
		{[]string{"free-length", "block-trigrams"}, len(named) == 0 || e.Flags.IsSet("policy"),
			"is only for a -policy"},
		{[]string{"figure", "n", "words", "chars"}, !e.Flags.IsSet("export"),
			"does not go with -export; give it with -import"},
	} {
		if i := slices.IndexFunc(rule.flags, e.Flags.IsSet); i >= 0 && !rule.holds {
			return cli.Usagef("-%s %s", rule.flags[i], rule.fault)
		}
	}

	switch {
	case program != nil:
		f.name, f.identity = programName(program), strings.Join(program, " ")
		f.answer = func(ctx context.Context, sheet *answerSheet) error {
			return askCommand(ctx, sheet, program, f.timeout)
		}
	case e.Flags.IsSet("model"):
		f.name, f.answer = filepath.Base(f.model.Name), f.askModel
		for _, name := range f.ofModel {
			if e.Flags.IsSet(name) {
				f.identity = strings.TrimSpace(fmt.Sprintf("%s -%s=%s", f.identity, name, e.Flags.Typed(name)))
			}
		}
	case e.Flags.IsSet("import"):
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
			sheet.bar = f.env.Log.Progress("summarizing", int64(sheet.left))
			err = f.answer(ctx, sheet)
		}
		return sheet.answers, err
	}
}

// askModel has -model write a summary of each open case.
func (f *systemFlags) askModel(ctx context.Context, sheet *answerSheet) error {
	seeded := plumb.Tune(func(o *beam.Options) {
		if o.Sampling != nil {
			o.Sampling.Seed = f.seed + 1 // 0 would draw anew
		}
	})
	g, err := f.model.Open(ctx, append(slices.Concat(f.source.Options(), f.search.Options), seeded)...)
	if err != nil {
		return err
	}
	open := sheet.open()
	sheet.bar = f.env.Log.Progress("summarizing", int64(len(open))) // a download's bar has replaced it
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
			f.env.Log.Warnf("%s; warnings of this kind: %d", w.Text, warned[w.Kind])
		}
	}()
	done := 0
	for result, err := range g.GenerateAll(ctx, texts) {
		if err != nil {
			return fmt.Errorf("%s: %w", sheet.describe(open[done]), model.InFlags(err))
		}
		for _, w := range result.Warnings {
			warned[w.Kind]++
			if warned[w.Kind] == 1 {
				kinds = append(kinds,
					plumb.Warning{Kind: w.Kind, Text: sheet.describe(open[done]) + ": " + model.WarningText(w)})
			}
		}
		if err := sheet.enter(open[done], extractive.Answer{Text: result.Text}); err != nil {
			return err
		}
		done++
		if done == len(open) {
			break
		}
	}
	return nil
}
