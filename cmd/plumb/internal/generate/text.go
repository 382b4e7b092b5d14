package generate

import (
	"io"
	"strings"

	"github.com/plumb/plumb"
	"github.com/plumb/plumb/cmd/plumb/internal/cli"
)

// A textPrinter prints outputs as text.
//
// With lineEnds, each is printed as it is, with a blank line between two. Without,
// each takes one line and every input gives as many lines, so that the files stay aligned.
type textPrinter struct {
	env      *cli.Env
	outputs  int // for each input
	streams  bool
	lineEnds bool

	separator string // what is due before the next text
	last      byte   // of the output so far, or 0
}

var oneLine = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ")

// print prints a result, or ends the one that was streamed.
func (p *textPrinter) print(_ origin, result plumb.Result) error {
	outputs := best(result, p.outputs)
	if missing := p.outputs - len(outputs); !p.lineEnds && missing > 0 {
		outputs = append(outputs, make([]plumb.Result, missing)...)
	}
	var text strings.Builder
	for _, output := range outputs {
		if !p.streams {
			text.WriteString(p.format(output.Text))
		}
		text.WriteString(p.end())
	}
	_, err := io.WriteString(p.env.Out, text.String())
	return err
}

// piece prints part of an output while its search goes on.
func (p *textPrinter) piece(text string) { p.env.Out.Piece(p.format(text)) }

// format returns what to print for the next part of an output.
func (p *textPrinter) format(text string) string {
	if text == "" {
		return ""
	}
	splitsLineEnd := p.last == '\r' && text[0] == '\n'
	p.last = text[len(text)-1]
	if p.lineEnds {
		text = p.separator + text
		p.separator = ""
		return text
	}
	if splitsLineEnd {
		text = text[1:]
	}
	if strings.ContainsAny(text, "\r\n") {
		p.env.Log.WarnOnce("line ends are printed as spaces, so that each output takes one line; -line-ends keeps them")
	}
	return oneLine.Replace(text)
}

// end returns what to print after an output.
func (p *textPrinter) end() string {
	endedItself := p.last == '\n'
	p.last = 0
	if !p.lineEnds {
		return "\n"
	}
	text := p.separator // still due only after an empty output
	p.separator = "\n"
	if endedItself {
		return text
	}
	return text + "\n"
}
