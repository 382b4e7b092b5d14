package summarize

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/extractive"
	"github.com/plumb/plumb/internal/text/script"
	"github.com/plumb/plumb/internal/text/sentence"
)

// A walker goes through the runs of a document, and adds their sentences to a reading.
type walker struct {
	*reading
	ctx      context.Context
	parsed   *document.Document
	splitter sentence.Splitter
	forQuery bool

	headings     []heading // those above the run in hand, outermost first
	inBackMatter bool
	byLine       bool // whether no sentence runs on into the next line
	spelling     *spelling
}

type heading struct {
	level   int
	section *extractive.Section
}

func (w *walker) walk() error {
	runs := w.parsed.Runs
	w.byLine = w.doc.Unordered && w.format == document.Text && !isWrapped(w.parsed.Source)
	readsCells := !hasProseBesideTables(runs)
	w.doc.Sentences = make([]extractive.Sentence, 0, len(runs))
	var code []document.CodeBlock
	if w.forQuery {
		code = w.parsed.Code
	}
	for r := 0; r < len(runs); r++ {
		if err := w.ctx.Err(); err != nil {
			return err
		}
		for ; len(code) > 0 && code[0].Start < runs[r].Start; code = code[1:] {
			w.addCode(code[0])
		}
		switch kind := runs[r].Kind; {
		case kind == document.Heading:
			w.addHeading(r)
		case w.inBackMatter:
		case kind == document.Cell && w.forQuery:
			r = w.addTable(r) - 1
		case w.forQuery && w.isDefinedTerm(r):
			w.addDefinition(r)
			r++
		case kind == document.Item:
			w.addRun(r, extractive.Item)
		case kind == document.Paragraph, kind == document.Cell && readsCells:
			w.addRun(r, extractive.Paragraph)
		}
	}
	for _, block := range code {
		w.addCode(block)
	}
	// Plain text has no markup to say that it is all headings and quotations.
	if len(w.doc.Sentences) == 0 && w.format == document.Text {
		w.headings = nil
		for r := range runs {
			w.addRun(r, extractive.Paragraph)
		}
	}
	return w.ctx.Err() // at which a run is left unfinished
}

// hasProseBesideTables reports whether a document's tables hold data, and do not just lay out its text.
func hasProseBesideTables(runs []document.Run) bool {
	const aParagraph = 200 // bytes
	prose, cells := 0, 0
	for _, run := range runs {
		switch run.Kind {
		case document.Paragraph:
			prose += len(run.Text)
		case document.Cell:
			cells += len(run.Text)
		}
	}
	return prose > min(aParagraph, cells) && 10*prose > cells
}

// backMatter matches the heading of a section that is about a project's people and terms, and not about its subject.
var backMatter = regexp.MustCompile(`(?i)^\W*(licen[cs](e|ing)|copyright|acknowledge?ments?|thanks|credits|` +
	`contribut(ing|ions?|ors)|authors?|maintainers?|sponsors?|donations?|citation|code of conduct|references|` +
	`links|see also)\W*$`)

func (w *walker) addHeading(r int) {
	const unknownLevel = 7 // below all that are known
	run := &w.parsed.Runs[r]
	if w.doc.Unordered && w.format == document.Text && run.Level == 0 {
		w.addRun(r, extractive.Paragraph) // only its neighbours made it look like a heading
		return
	}
	w.inBackMatter = isMarkdown(w.format) && !w.forQuery && len(w.doc.Sentences) > 0 && backMatter.MatchString(run.Text)
	level := run.Level
	if level == 0 {
		level = unknownLevel
	}
	w.headings = slices.DeleteFunc(w.headings, func(h heading) bool { return h.level >= level })
	w.headings = append(w.headings, heading{level, &extractive.Section{Heading: run.Text, Parent: w.section()}})
}

var termTag, definitionTag = regexp.MustCompile(`(?i)<dt[\s>]`), regexp.MustCompile(`(?i)<dd[\s>]`)

// isDefinedTerm reports whether run r is a term of a page's description list, and the next run describes it.
func (w *walker) isDefinedTerm(r int) bool {
	runs, source := w.parsed.Runs, w.parsed.Source
	if w.format != document.HTML || r+1 == len(runs) || max(runs[r].Kind, runs[r+1].Kind) > document.Item {
		return false
	}
	from := 0
	if r > 0 {
		from = min(runs[r-1].End, runs[r].Start)
	}
	return termTag.MatchString(source[from:runs[r].Start]) &&
		definitionTag.MatchString(source[runs[r].End:max(runs[r].End, runs[r+1].Start)])
}

// addDefinition adds the run after a term, with the term as its heading.
func (w *walker) addDefinition(term int) {
	section := &extractive.Section{Heading: w.parsed.Runs[term].Text, Parent: w.section()}
	w.headings = append(w.headings, heading{section: section})
	w.addRun(term+1, extractive.Item)
	w.headings = w.headings[:len(w.headings)-1]
}

// section returns the one that the run in hand is in, or nil.
func (w *walker) section() *extractive.Section {
	if len(w.headings) == 0 {
		return nil
	}
	return w.headings[len(w.headings)-1].section
}

// addRun adds the sentences of a run, unless it is only code, images and addresses.
func (w *walker) addRun(r int, kind extractive.BlockKind) {
	run := &w.parsed.Runs[r]
	hasOwnWords := slices.ContainsFunc(run.Parts, func(p document.Part) bool {
		return p.Kind == document.Prose && !script.AllBlank(p.Text)
	})
	if !hasOwnWords && !w.forQuery {
		return
	}
	block := &extractive.Block{Kind: kind, Section: w.section(), Speaker: run.Speaker}
	text := withoutStruck(run)
	shown := w.withoutHyphenation(r, text)
	edited := shown != run.Text
	for _, line := range w.linesOf(r) {
		for _, span := range w.splitter.Pieces(text[line.Start:line.End]) {
			if w.ctx.Err() != nil {
				return
			}
			from, to := line.Start+span.Start, line.Start+span.End
			s := extractive.Sentence{Text: shown[from:to], Block: block}
			if edited {
				s.Text = strings.Join(strings.Fields(strings.ReplaceAll(s.Text, dropped, "")), " ")
			}
			s.Start, s.End = w.parsed.Span(r, from, to)
			if w.forQuery && w.parsed.Source[s.Start:s.End] != s.Text {
				w.locators[len(w.doc.Sentences)] = runLocator(w.parsed, r, from, shown[from:to], s.Text)
			}
			if block.Speaker != "" {
				s.Text = block.Speaker + ": " + s.Text
			}
			w.doc.Sentences = append(w.doc.Sentences, s)
		}
	}
}

// runLocator serves a sentence that was made by dropping bytes of raw, which stands at an offset in a run's Text.
func runLocator(parsed *document.Document, run, offset int, raw, text string) locator {
	// inRaw returns the place in raw of a byte of text that is no space.
	inRaw := func(target int) int {
		at := -1
		for _, b := range []byte(text[:target+1]) {
			if b != ' ' {
				at += 1 + strings.IndexByte(raw[at+1:], b)
			}
		}
		return at
	}
	return func(from, to int) (start, end int) {
		return parsed.Span(run, offset+inRaw(from), offset+inRaw(to-1)+1)
	}
}

// addWhole adds a row or a piece of code, which is not cut into sentences.
func (w *walker) addWhole(s extractive.Sentence) {
	source := w.parsed.Source[s.Start:s.End]
	w.locators[len(w.doc.Sentences)] = func(from, to int) (start, end int) {
		at := strings.Index(source, s.Text[from:to])
		if at < 0 {
			return s.Start, s.End
		}
		return s.Start + at, s.Start + at + to - from
	}
	w.doc.Sentences = append(w.doc.Sentences, s)
}

func (w *walker) addCode(code document.CodeBlock) {
	text := strings.TrimRight(strings.TrimLeft(strings.ReplaceAll(code.Text, "\r\n", "\n"), "\n"), " \t\n")
	if !script.HasWord(text) {
		return
	}
	end := code.Start + len(strings.TrimRight(w.parsed.Source[code.Start:code.End], " \t\r\n"))
	block := &extractive.Block{Kind: extractive.Code, Section: w.section()}
	w.addWhole(extractive.Sentence{Text: text, Start: code.Start, End: end, Block: block})
}

// addTable adds the cells from run r on, a row as a sentence, and returns the run after them.
// A row of headers is the heading of the others. A cell with much text is read as a paragraph.
func (w *walker) addTable(r int) int {
	const longestRow = 600 // bytes
	runs := w.parsed.Runs
	section := w.section()
	for first := r; r < len(runs) && runs[r].Kind == document.Cell; {
		end := r + 1
		for end < len(runs) && runs[end].Kind == document.Cell && runs[end].Row == runs[r].Row {
			end++
		}
		var cells []string
		for c := r; c < end; c++ {
			cells = append(cells, strings.Join(strings.Fields(withoutStruck(&runs[c])), " "))
		}
		row := strings.Join(cells, " | ")
		hasRowsBelow := end < len(runs) && runs[end].Kind == document.Cell
		switch {
		case len(cells) == 1 || len(row) > longestRow:
			for c := r; c < end; c++ {
				w.addRun(c, extractive.Paragraph)
			}
		case r == first && hasRowsBelow && w.isHeader(&runs[end-1]):
			section = &extractive.Section{Heading: row, Parent: section}
		default:
			block := &extractive.Block{Kind: extractive.Row, Section: section}
			w.addWhole(extractive.Sentence{Text: row, Start: runs[r].Start, End: runs[end-1].End, Block: block})
		}
		r = end
	}
	return r
}

var headerTag = regexp.MustCompile(`(?i)<th[\s>][^<]*(<[^t][^<]*)*$`)

// isHeader reports whether a cell of a table's first row is a header. In Markdown it always is.
func (w *walker) isHeader(cell *document.Run) bool {
	const nearby = 300 // bytes
	return isMarkdown(w.format) || headerTag.MatchString(w.parsed.Source[max(0, cell.Start-nearby):cell.Start])
}

// withoutStruck returns a run's Text with spaces for what is struck out, which its author no longer says.
func withoutStruck(run *document.Run) string {
	if !slices.ContainsFunc(run.Parts, func(p document.Part) bool { return p.Struck }) {
		return run.Text
	}
	var text strings.Builder
	for _, part := range run.Parts {
		if part.Struck {
			text.WriteString(strings.Repeat(" ", len(part.Text)))
		} else {
			text.WriteString(part.Text)
		}
	}
	return text.String()
}
