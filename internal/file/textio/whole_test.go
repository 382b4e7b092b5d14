package textio

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/plumb/plumb/internal/testkit"
)

func TestWholeKeepsTheFileAndItsOffsets(t *testing.T) {
	texts := []string{
		"One café.\r\nTwo. \r\n\r\n", "One\rtwo é\r", " \n\nOne\r\r\ntwo\rthree\r", "One line. ",
		strings.Repeat("x", bufferSize-1) + "\r\né\n", "One 🙂\n\ufeffjoined by cat\n",
	}
	for name, form := range map[string]struct {
		encoding encoding.Encoding
		bom      bool
	}{
		"UTF-8":        {unicode.UTF8, false},
		"UTF-8 marked": {unicode.UTF8BOM, true},
		"UTF-16":       {unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), true},
	} {
		for i, text := range texts {
			file := encoded(form.encoding, text)
			r := read(file)
			if i%2 == 0 && r.HoldsRecords() {
				t.Fatalf("%s, text %d: taken for JSON", name, i)
			}
			whole, err := r.Whole()
			if err != nil || whole.Text != text || whole.BOM != form.bom {
				t.Fatalf("%s, text %d: got %.80v, error %v", name, i, whole, err)
			}
			for _, index := range []int{len(text), 2, len(text) - 1} {
				if got, want := whole.Offset(index), len(encoded(form.encoding, text[:index])); got != want {
					t.Errorf("%s, text %d: index %d is at byte %d, want %d", name, i, index, got, want)
				}
			}
		}
	}
}

func TestWholeIsBounded(t *testing.T) {
	_, err := newReader("in", strings.NewReader("12345\r\n6789\r\n"), 12, 0).Whole()
	testkit.WantError(t, err, "in: the text is longer than the limit of 12 bytes")
	_, err = read("café\nnot \xe9\n").Whole()
	testkit.WantError(t, err, "in: line 2: the text is not UTF-8")
}
