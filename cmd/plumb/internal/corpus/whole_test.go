package corpus

import (
	"strings"
	"testing"

	"github.com/plumb/plumb/document"
	"github.com/plumb/plumb/internal/file/textio"
	"github.com/plumb/plumb/internal/testkit"
)

func whole(content string, format document.Format) (*textio.Whole, error) {
	in := textio.NewReader("in", strings.NewReader(content))
	in.HoldsRecords() // as the commands do
	return Whole(in, format)
}

func TestAPageIsReadByTheCharsetThatItDeclares(t *testing.T) {
	const httpEquiv = `<meta http-equiv="Content-Type" content="text/html; charset=Shift_JIS">`
	for _, c := range []struct{ head, saved, want string }{
		{`<meta charset="latin1">`, "Gr\xf6\xdfe", "Größe"},
		{`<meta charset=windows-1250>`, "\xa3\xf3d\x9f", "Łódź"},
		{`<meta charset=macintosh>`, "k\x9annen", "können"},
		{httpEquiv, "\x93\xfa\x96\x7b", "日本"},
		{`<meta charset=iso-2022-jp>`, "\x1b$BF|K\\\x1b(B", "日本"},
		{`<meta charset="latin1">`, "Größe", "Größe"},
		{strings.Repeat("<br>", 500), "Größe", "Größe"},
	} {
		got, err := whole(c.head+c.saved+"<p>", document.HTML)
		if err != nil || got.Text != c.head+c.want+"<p>" {
			t.Errorf("%.40s%q: got %v, %v", c.head, c.saved, got, err)
		} else if at := got.Offset(len(c.head + c.want)); at != len(c.head+c.saved) {
			t.Errorf("%.40s%q: the last tag is placed at byte %d", c.head, c.saved, at)
		}
	}
}

func TestAPageThatIsNotWhatItSaysIsRefused(t *testing.T) {
	for _, head := range []string{"<p>", `<meta charset="utf-8">`, `<meta charset="shift_jis">`, `<meta charset="x">`} {
		_, err := whole(head+"\ncaf\xe9 ", document.HTML)
		testkit.WantError(t, err, "in: line 2", "UTF-8")
	}
	_, err := whole("<meta charset=latin1>\ncaf\xe9", document.Markdown)
	testkit.WantError(t, err, "in: line 2", "UTF-8")
}

func TestAMailInBrokenUTF16IsRefused(t *testing.T) {
	_, err := whole("\xff\xfeT\x00o\x00:\x00\n\x00Added.\n", document.Mail)
	testkit.WantError(t, err, "in: line 2", "UTF-16")
}

func TestAMailKeepsItsBytes(t *testing.T) {
	const mail = "Content-Type: text/plain; charset=koi8-r\r\n\r\n\xed\xcf\xd3\xd4"
	for _, format := range []document.Format{document.Mail, document.Mailbox} {
		if got := testkit.Must(whole(mail, format)); got.Text != mail || got.Offset(len(mail)) != len(mail) {
			t.Errorf("%v: got %q", format, got.Text)
		}
	}
}
