package textio

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/plumb/plumb/internal/testkit"
)

func read(content string) *Reader { return NewReader("in", strings.NewReader(content)) }

// collect returns the values before the first error, and that error.
func collect[T any](seq iter.Seq2[T, error]) ([]T, error) {
	var values []T
	for v, err := range seq {
		if err != nil {
			return values, err
		}
		values = append(values, v)
	}
	return values, nil
}

func encoded(e encoding.Encoding, text string) string {
	text, err := e.NewEncoder().String(text)
	if err != nil {
		panic(err)
	}
	return text
}

func gzipped(text string) string {
	var b bytes.Buffer
	z := gzip.NewWriter(&b)
	if _, err := io.WriteString(z, text); err != nil || z.Close() != nil {
		panic("writing to memory failed")
	}
	return b.String()
}

// savedForms returns text, which ends in "\n", as various programs would save it.
func savedForms(text string) map[string]string {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	notepad := encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), crlf)
	return map[string]string{
		"clean":              text,
		"CRLF":               crlf,
		"CRLF twice":         strings.ReplaceAll(crlf, "\n", "\r\n"),
		"CR":                 strings.ReplaceAll(text, "\n", "\r"),
		"no final newline":   strings.TrimSuffix(text, "\n"),
		"half a final CRLF":  strings.TrimSuffix(crlf, "\n"),
		"blank lines at end": text + "\n \t\n\r\n",
		"BOM":                utf8Mark + text,
		"UTF-16LE":           notepad,
		"UTF-16BE":           encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), text),
		"gzip":               gzipped(text),
		"gzip in two parts":  gzipped(text[:5]) + gzipped(text[5:]),
		"gzip of UTF-16":     gzipped(notepad),
	}
}

func TestSavedFormsReadAlike(t *testing.T) {
	lines := []string{"A plain line.", "", "  “Größe” costs 5 € ", strings.Repeat("déjà vu – ", 3*bufferSize/10),
		"last"}
	text := strings.Join(lines, "\n")
	for name, content := range savedForms(text + "\n") {
		t.Run(name, func(t *testing.T) {
			got, err := collect(read(content).Lines())
			if err != nil || !cmp.Equal(got, lines) {
				t.Errorf("Lines gave %.40q, %v", got, err)
			}
			if got, err := read(content).Text(); err != nil || got != text {
				t.Errorf("Text gave %.80q, %v", got, err)
			}
		})
	}
}

func TestLines(t *testing.T) {
	for content, want := range map[string][]string{
		"":                     nil,
		"\n\n":                 nil,
		utf8Mark:               nil,
		"\n \na":               {"", "", "a"},
		"a\rb\nc\n":            {"a\rb", "c"},
		"a\u2028b\u0085c\fd\n": {"a\u2028b\u0085c\fd"},
		"\ufeffa\n\ufeffb\n":   {"a", "b"},
		"PK is a name\n":       {"PK is a name"},
	} {
		if got, err := collect(read(content).Lines()); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%q gave %q, %v; want %q", content, got, err, want)
		}
	}
}

func TestBufferEdgeDividesNothing(t *testing.T) {
	for n := bufferSize - 8; n <= bufferSize+2; n++ {
		for _, tail := range []string{"", "é", "😀", "😀😀"} {
			want := []string{"first", strings.Repeat("x", n) + tail, "last"}
			got, err := collect(read(strings.Join(want, "\r\n")).Lines())
			if err != nil || !cmp.Equal(got, want) {
				t.Errorf("%d bytes and %q: got %.20q, %v", n, tail, got, err)
			}
		}
	}
}

func TestUnreadableText(t *testing.T) {
	whole := gzipped(strings.Repeat("a line\n", 100))
	for _, c := range []struct{ content, want string }{
		{"café\nplain\ncaf\xe9\n", "in: line 3: the text is not UTF-8"},
		{"\ufeffplain\ncaf\xe9\n", "in: line 2: the text is not UTF-8"},
		{"déjà vu \xe2\x80", "in: line 1: the text is not UTF-8"},
		{encoded(charmap.Macintosh, "ok\nSie können\n"), "in: line 2: the text is not UTF-8"},
		{encoded(charmap.Windows1250, "ok\nŁódź\n"), "in: line 2: the text is not UTF-8"},
		{encoded(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "ok\n"), "in: line 1: there is a NUL byte"},
		{encoded(utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), "ok\n"), "in: line 1: there is a NUL byte"},
		{"a line of some length\nand a \x00\n", "in: line 2: there is a NUL byte"},
		{"%PDF-1.7\n", "in: is a PDF"},
		{gzipped("PK\x03\x04"), "in: is a zip archive"},
		{whole[:len(whole)-6], "the gzip data is cut short"},
		{whole[:4], "the gzip data is cut short"},
		{whole[:len(whole)-8] + "12345678", "invalid checksum"},
	} {
		_, err := collect(read(c.content).Lines())
		testkit.WantError(t, err, c.want)
		_, err = read(c.content).Whole()
		testkit.WantError(t, err, c.want)
		_, err = read(c.content).Text()
		testkit.WantError(t, err, c.want)
	}
}

func TestBrokenUTF16IsRefused(t *testing.T) {
	const text = "Größe 😀 \ufffd ਕਲਮ\n"
	little := encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), text)
	big := encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), text)
	for name, content := range map[string]string{
		"an odd number of bytes added": little + "Added.\n",
		"added to big-endian":          big + "Added.\n",
		"added on Windows":             little + "Added.\r\n",
		"half a surrogate pair":        little + "\x3d\xd8a\x00\n\x00",
		"cut within a pair":            big + "\xd8\x3d",
	} {
		t.Run(name, func(t *testing.T) {
			lines, err := collect(NewReader("in", iotest.OneByteReader(strings.NewReader(content))).Lines())
			testkit.WantError(t, err, "in: line 2: the file begins as UTF-16")
			if want := []string{strings.TrimSpace(text)}; !cmp.Equal(lines, want) {
				t.Errorf("got %q before the error, want %q", lines, want)
			}
			_, err = read(content).Whole()
			testkit.WantError(t, err, "in: line 2: the file begins as UTF-16")
		})
	}
}

// The bytes of this Punjabi word are also three lines of ASCII, which is why no more is refused.
func TestUTF16ThatLooksLikeAddedTextIsRead(t *testing.T) {
	got, err := read("\xff\xfea\x00\n\x00" + "(\n>\n.\n").Text()
	if got != "a\nਨਾਮ" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestFailedReadIsNotTheEnd(t *testing.T) {
	failure := errors.New("the disk is gone")
	r := NewReader("in", io.MultiReader(strings.NewReader("one\ntw"), iotest.ErrReader(failure)))
	if lines, err := collect(r.Lines()); !cmp.Equal(lines, []string{"one"}) || !errors.Is(err, failure) {
		t.Errorf("got %q, %v; want the first line, then %v", lines, err, failure)
	}
}

func TestLimits(t *testing.T) {
	small := func(content string) *Reader { return newReader("in", strings.NewReader(content), 10, 1000) }

	lines, err := collect(small("0123456789\r\n0123456789abc\n").Lines())
	testkit.WantError(t, err, "in: line 2: the line is longer than the limit of 10 bytes")
	if len(lines) != 1 {
		t.Errorf("got %q before the error, want the line that fits", lines)
	}
	_, err = small("01234\n56789").Text()
	testkit.WantError(t, err, "in: the text is longer than the limit of 10 bytes")
	_, err = collect(small("{}\n{\"a\":\n\"bcdef\"\n}").Records())
	testkit.WantError(t, err, "in: line 2: the record is longer than the limit of 10 bytes")

	_, err = collect(small(gzipped(strings.Repeat("a\n", 500))).Lines())
	if err != nil {
		t.Errorf("at the limit: %v", err)
	}
	_, err = collect(small(gzipped(strings.Repeat("a\n", 501))).Lines())
	testkit.WantError(t, err, "in: decompresses to more than the limit of 1000 bytes")
}

// A terminal gives its text, and fails the test if it is asked for more.
type terminal struct {
	t     *testing.T
	typed string
}

func (r *terminal) Read(p []byte) (int, error) {
	if r.typed == "" {
		r.t.Error("the reader waits for more than it was asked for")
		return 0, io.EOF
	}
	n := copy(p, r.typed)
	r.typed = r.typed[n:]
	return n, nil
}

func TestReadingDoesNotRunAhead(t *testing.T) {
	letter := NewReader("in", &terminal{t, "P\n"})
	if letter.HoldsRecords() {
		t.Error("a letter was taken for JSON")
	}
	for line, err := range letter.Lines() {
		if line != "P" || err != nil {
			t.Errorf("got %q, %v", line, err)
		}
		break
	}
	r := NewReader("in", &terminal{t, `{"a": "b"}` + "\n"})
	if !r.HoldsRecords() {
		t.Error("the record was taken for prose")
	}
	for record, err := range r.Records() {
		if !record.Has("a") || err != nil {
			t.Errorf("got %v, %v", record, err)
		}
		break
	}
}

func TestArrayOnOneLineStreams(t *testing.T) {
	const records = 20_000
	record := `{"article": "` + strings.Repeat("word ", 100) + `"},`
	r := NewReader("in", strings.NewReader("["+strings.Repeat(record, records)+"{}]"))
	liveBytes := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}

	before, n := liveBytes(), 0
	for _, err := range r.Records() {
		if err != nil {
			t.Fatal(err)
		}
		n++
		if n == records {
			if held := liveBytes() - before; held > 1<<20 {
				t.Errorf("%d bytes are held near the end of the file", held)
			}
		}
	}
	if n != records+1 {
		t.Errorf("got %d records, want %d", n, records+1)
	}
}

func TestAligned(t *testing.T) {
	for _, c := range []struct {
		name, a, b string
		want       [][]string
		err        string
	}{
		{name: "blanks inside", a: "1\n\n\n4\n", b: "w\nx\n\nz",
			want: [][]string{{"1", "w"}, {"", "x"}, {"", ""}, {"4", "z"}}},
		{name: "blanks at the end", a: "1\n\n\n", b: "w\n\n", want: [][]string{{"1", "w"}}},
		{name: "an empty last output", a: "1\n\n", b: "w\nx\n", want: [][]string{{"1", "w"}, {"", "x"}}},
		{name: "empty files"},
		{name: "first is short", a: "1\n", b: "w\nx\n\nz\n\n", want: [][]string{{"1", "w"}},
			err: "a has 1 line but b has 4"},
		{name: "second is short", a: "1\n2\n\n4", b: "w\nx", want: [][]string{{"1", "w"}, {"2", "x"}},
			err: "b has 2 lines but a has 4"},
		{name: "bad bytes", a: "1\n2\n", b: "é\n\xe9\n", want: [][]string{{"1", "é"}}, err: "b: line 2: "},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := collect(Aligned(NewReader("a", strings.NewReader(c.a)), NewReader("b", strings.NewReader(c.b))))
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("rows (-want +got):\n%s", diff)
			}
			if c.err != "" {
				testkit.WantError(t, err, c.err)
			} else if err != nil {
				t.Error(err)
			}
		})
	}
}

func TestReadLines(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "not named like gzip.txt")
	if _, err := ReadLines(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got error %v for a file that is absent", err)
	}
	_, err := ReadLines(dir)
	testkit.WantError(t, err, dir+": is a folder")

	if err := os.WriteFile(path, []byte(gzipped("a\nb\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := ReadLines(path); err != nil || !cmp.Equal(got, []string{"a", "b"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzLines(f *testing.F) {
	for _, content := range savedForms("Größe\n\nof a line\n") {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		lines, err := collect(read(content).Lines())
		for _, line := range lines {
			if !utf8.ValidString(line) || strings.ContainsAny(line, "\n\x00") {
				t.Errorf("got line %q", line)
			}
		}
		trickled, trickleErr := collect(NewReader("in", iotest.OneByteReader(strings.NewReader(content))).Lines())
		if !cmp.Equal(lines, trickled) || (err == nil) != (trickleErr == nil) {
			t.Errorf("whole: %q, %v; a byte at a time: %q, %v", lines, err, trickled, trickleErr)
		}
	})
}
