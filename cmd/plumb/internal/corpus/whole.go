package corpus

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/internal/file/textio"
)

// Whole reads a file as one document, in the form that [document.Parse] takes. A
// mail stays as its bytes, since each of its parts names an encoding of its own. A
// page is decoded by the charset that it declares. All else is read as any text is.
func Whole(in *textio.Reader, format document.Format) (*textio.Whole, error) {
	data, err := in.Bytes()
	if err != nil {
		return nil, err
	}
	if format == document.HTML {
		if declared, name := declaredCharset(data); declared != nil {
			return decodePage(in, data, declared, name)
		}
	}
	whole, err := in.Decode(data)
	isMail := format == document.Mail || format == document.Mailbox
	if isMail && err != nil && !errors.Is(err, textio.ErrNotUTF16) {
		return &textio.Whole{Text: string(data)}, nil
	}
	return whole, err
}

// declaredCharset returns the encoding that a page's meta element names, or nil if the
// page is to be read as Unicode. Text that is valid UTF-8 is taken for that: an editor
// that saves a page anew leaves its old declaration in it.
func declaredCharset(page []byte) (encoding.Encoding, string) {
	declared, name, hasMark := charset.DetermineEncoding(page, "")
	isDefault := declared == charmap.Windows1252 // a declared one comes wrapped
	looksLikeASCII := name == "iso-2022-jp"
	if hasMark || isDefault || name == "utf-8" || utf8.Valid(page) && !looksLikeASCII {
		return nil, ""
	}
	return declared, name
}

func decodePage(in *textio.Reader, page []byte, declared encoding.Encoding, name string) (*textio.Whole, error) {
	text, err := declared.NewDecoder().Bytes(page)
	if err != nil {
		return nil, in.Errorf(0, "%w", err)
	}
	if before, _, found := bytes.Cut(text, []byte(string(utf8.RuneError))); found {
		return nil, in.Errorf(1+bytes.Count(before, []byte("\n")),
			"the text is not %s, which the page declares; save the file as UTF-8", name)
	}
	return &textio.Whole{Text: string(text), Encoding: declared}, nil
}
