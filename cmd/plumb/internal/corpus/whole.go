package corpus

import (
	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/internal/file/textio"
)

// Whole reads a file as one document, in the form that [document.Parse] takes.
func Whole(in *textio.Reader, _ document.Format) (*textio.Whole, error) {
	return in.Whole()
}
