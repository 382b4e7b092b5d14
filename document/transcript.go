package document

import "github.com/plumb/plumb/internal/text/sentence"

// readParagraphs adds the runs of plain text, with their speakers if it is a transcript.
func (b *builder) readParagraphs(v view, of Kind) {
	b.view, b.place = v, inText
	for p := range sentence.Paragraphs(v.text) {
		kind := of
		switch {
		case of != Paragraph:
		case p.Heading:
			kind = Heading
		case p.Marker != "":
			kind = Item
		}
		b.open.top().kind, b.run.Speaker = kind, p.Speaker
		b.prose(p.Body, p.End, noEscapes)
		b.flush()
	}
}
