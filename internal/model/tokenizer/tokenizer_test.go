package tokenizer

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// layouts are the folders of testdata, which scripts/fixtures/make_tokenizer_fixtures.py writes.
var layouts, _ = fs.Glob(os.DirFS("testdata"), "*-*")

func modelType(layout string) string {
	name, _, _ := strings.Cut(layout, "-")
	return name
}

func files(t testing.TB, layout string) fstest.MapFS {
	t.Helper()
	dir := os.DirFS("testdata/" + layout)
	names, err := fs.Glob(dir, "*")
	if err != nil {
		t.Fatal(err)
	}
	fsys := fstest.MapFS{}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == "expected.json" }) {
		data, err := fs.ReadFile(dir, name)
		if err != nil {
			t.Fatal(err)
		}
		fsys[name] = &fstest.MapFile{Data: data}
	}
	return fsys
}

func load(t testing.TB, layout string) *Tokenizer {
	t.Helper()
	tok, err := Load(files(t, layout), modelType(layout))
	if err != nil {
		t.Fatal(err)
	}
	return tok
}

func TestMatchesTransformers(t *testing.T) {
	for _, layout := range layouts {
		t.Run(layout, func(t *testing.T) {
			var want struct {
				Encoded []struct {
					Text           string
					Source, Target []int
				}
				Decoded []struct {
					IDs  []int
					Text string
				}
				Translated *struct{ Source, Target []int } `json:"french_to_german"`
			}
			if err := readJSON(os.DirFS("testdata"), layout+"/expected.json", &want); err != nil || len(want.Encoded) == 0 {
				t.Fatal("no cases:", err)
			}
			tok := load(t, layout)
			if w := tok.Warnings(); w != nil {
				t.Errorf("warnings: %q", w)
			}
			if w := want.Translated; w != nil {
				checkFrame(t, tok, w.Source, w.Target)
			}
			for _, c := range want.Encoded {
				if c.Target == nil {
					c.Target = c.Source
				}
				if got := tok.Encode(c.Text); !slices.Equal(got, c.Source) {
					t.Errorf("Encode(%+q)\n got %v\nwant %v", c.Text, got, c.Source)
				}
				if got := tok.EncodeTarget(c.Text); !slices.Equal(got, c.Target) {
					t.Errorf("EncodeTarget(%+q)\n got %v\nwant %v", c.Text, got, c.Target)
				}
			}
			for _, c := range want.Decoded {
				if got := tok.Decode(append(c.IDs, -1, tok.Size())); got != c.Text {
					t.Errorf("Decode(%v)\n got %+q\nwant %+q", c.IDs, got, c.Text)
				}
			}
		})
	}
}

// checkFrame takes the ids of an empty text in French, and of one in German.
func checkFrame(t *testing.T, tok *Tokenizer, source, target []int) {
	t.Helper()
	f, err := tok.Frame("FR", "deu")
	if err != nil {
		t.Fatal(err)
	}
	if got := slices.Concat(f.Before, f.After); !slices.Equal(got, source) {
		t.Errorf("the source's frame is %v, want %v", got, source)
	}
	if target[0] == f.TargetAfter[0] { // the language ends a label, but the decoder reads it first
		slices.Reverse(target)
	}
	got := slices.Concat(f.TargetBefore, f.TargetAfter)
	if f.Start != nil {
		got = slices.Insert(got, 0, *f.Start)
	}
	if !slices.Equal(got, target) || (f.Start != nil) != (tok.languages.placement == eachEndsItsText) {
		t.Errorf("the target's frame is %v from %v, want %v", got, f.Start, target)
	}
}

// TestWrittenUnigramFindsTheBestSplit compares with trying every split.
func TestWrittenUnigramFindsTheBestSplit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scores := rapid.MapOf(rapid.StringMatching("▁?[aé]{1,4}"), rapid.IntRange(-20, -1)).Draw(t, "scores")
		maps.Copy(scores, map[string]int{space: -3, "a": -5, "é": -6})
		var pieces []Piece
		for _, text := range slices.Sorted(maps.Keys(scores)) {
			pieces = append(pieces, Piece{text, float32(scores[text])})
		}
		var file bytes.Buffer
		if err := WriteUnigram(&file, pieces); err != nil {
			t.Fatal(err)
		}
		tok, err := Load(fstest.MapFS{"spiece.model": {Data: file.Bytes()}}, "t5")
		if err != nil {
			t.Fatal(err)
		}
		var best func(text string) int
		best = func(text string) int {
			if text == "" {
				return 0
			}
			top := math.MinInt32 / 2
			for piece, score := range scores {
				if rest, ok := strings.CutPrefix(text, piece); ok {
					top = max(top, score+best(rest))
				}
			}
			return top
		}
		word := rapid.StringMatching("[aé]{1,9}").Draw(t, "word")
		total, joined := 0, ""
		for _, id := range tok.Pieces(word, Options{}) {
			total, joined = total+int(pieces[id-3].Score), joined+pieces[id-3].Text
		}
		if joined != space+word || total != best(joined) {
			t.Fatalf("split gives %q with score %d, want %d", joined, total, best(space+word))
		}
	})
}

func TestWriteUnigramRefuses(t *testing.T) {
	for _, pieces := range [][]Piece{{{"a", -1}, {"a", -2}}, {{"</s>", -1}}, {{"", -1}}, {{"a", float32(math.NaN())}}} {
		if WriteUnigram(io.Discard, pieces) == nil {
			t.Errorf("%v was written", pieces)
		}
	}
}

func TestBadFiles(t *testing.T) {
	const absent = "absent"
	spiece := string(files(t, "t5-spiece")["spiece.model"].Data)
	merges := string(files(t, "bart-merges")["merges.txt"].Data)
	for _, c := range []struct{ layout, file, content, want string }{
		{"t5-spiece", "spiece.model", absent, "want spiece.model or tokenizer.json"},
		{"t5-spiece", "spiece.model", "", "spiece.model: truncated"},
		{"t5-spiece", "spiece.model", spiece[:len(spiece)-1], "spiece.model: truncated"},
		{"t5-spiece", "spiece.model", spiece + "\x12\x02\x18\x03", "only unigram and BPE"},
		{"t5-spiece", "spiece.model", "version https://git-lfs.github.com/spec/v1", "git lfs pull"},
		{"t5-spiece", "tokenizer_config.json", `{"extra_ids": 2000000000}`, "extra_ids is 2000000000"},
		{"t5-spiece", "tokenizer_config.json", `{"eos_token": {"content": "<end>"}}`, `lacks the end token "<end>"`},
		{"t5-spiece", "added_tokens.json", `{"x": -1}`, "has id -1"},
		{"t5-json", "tokenizer.json", `{"model": {}}`, "no vocabulary"},
		{"t5-json", "tokenizer.json", `{"model": `, "tokenizer.json: "},
		{"bart-merges", "merges.txt", absent, "vocab.json and merges.txt"},
		{"bart-merges", "merges.txt", "q q\n" + merges, "merges.txt: merge 1"},
		{"bart-merges", "merges.txt", "", "merges.txt is truncated"},
		{"bart-merges", "merges.txt", merges[:strings.LastIndex(merges[:len(merges)/2], "\n")], "merges.txt is truncated"},
		{"bart-merges", "merges.txt", "qq\n", "not two tokens"},
		{"bart-merges", "vocab.json", `{"a": 2000000000}`, `vocab.json: token "a" has id`},
		{"bart-json", "tokenizer.json", `{"pre_tokenizer": {"type": "UnicodeScripts"}, "model": {"vocab": {"a": 0}}}`, `"UnicodeScripts" is not supported`},
		{"marian-joint", "vocab.json", `{"</s>": 0}`, "lacks the unknown token"},
		{"marian-joint", "target.spm", absent, "target.spm"},
		{"marian-separate", "target_vocab.json", absent, "target_vocab.json"},
	} {
		fsys := files(t, c.layout)
		fsys[c.file] = &fstest.MapFile{Data: []byte(c.content)}
		if c.content == absent {
			delete(fsys, c.file)
		}
		if _, err := Load(fsys, modelType(c.layout)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with %s = %.30q: error %v, want one with %q", c.layout, c.file, c.content, err, c.want)
		}
	}
	if _, err := Load(fstest.MapFS{}, ""); err == nil || !strings.Contains(err.Error(), "want tokenizer.json") {
		t.Errorf("no files: error %v", err)
	}
}

func TestMergesAsEditorsSaveThem(t *testing.T) {
	const text = "The mason checks the wall."
	want := load(t, "bart-merges").Encode(text)
	for _, lineEnd := range []string{"\r\n", "\r", " \n \n"} {
		fsys := files(t, "bart-merges")
		fsys["merges.txt"].Data = []byte("\ufeff" + strings.ReplaceAll(string(fsys["merges.txt"].Data), "\n", lineEnd))
		if tok, err := Load(fsys, "bart"); err != nil || !slices.Equal(tok.Encode(text), want) {
			t.Errorf("line ends of %q change the ids (error %v)", lineEnd, err)
		}
	}
}

// TestLongLines checks that a line with no place to break loses nothing, and
// that scratch space does not grow with a line.
func TestLongLines(t *testing.T) {
	for _, layout := range []string{"t5-spiece", "bart-merges"} {
		tok := load(t, layout)
		word := strings.Repeat("the", maxWordBytes/3+100)
		if tok.Decode(tok.Encode(word)) != word {
			t.Errorf("%s: a word of %d bytes does not survive", layout, len(word))
		}
		prose := strings.Repeat("The mason checks the wall. ", 5000)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		ids := tok.Encode(prose)
		runtime.ReadMemStats(&after)
		// Appending allocates about five times what it keeps.
		if spent, want := after.TotalAlloc-before.TotalAlloc, uint64(3*len(prose)+5*8*len(ids)); spent > want {
			t.Errorf("%s: %d bytes allocated, want at most %d", layout, spent, want)
		}
	}
}

func checkRange(t *testing.T, tok *Tokenizer, text string) {
	t.Helper()
	ids := append(tok.Encode(text), tok.EncodeTarget(text)...)
	if slices.ContainsFunc(ids, func(id int) bool { return id < 0 || id >= tok.Size() }) {
		t.Fatalf("%q gives %v, but Size is %d", text, ids, tok.Size())
	}
	tok.Decode(ids)
}

func FuzzEncode(f *testing.F) {
	var all []*Tokenizer
	for _, layout := range layouts {
		all = append(all, load(f, layout))
	}
	bart := load(f, "bart-merges")
	for _, text := range []string{"", "it's  a\ttest ", "\xff\xe2\x96 e\u0301\x00", ">>de<< a</s> <sep> b", strings.Repeat("a", 1<<12)} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, tok := range all {
			checkRange(t, tok, text)
		}
		if got := bart.Decode(bart.Encode(text)); got != text && utf8.ValidString(text) && !strings.Contains(text, "<") {
			t.Fatalf("byte-level BPE turns %q into %q", text, got)
		}
	})
}

// FuzzLoad replaces one file of a layout.
func FuzzLoad(f *testing.F) {
	var folders []fstest.MapFS
	for i, layout := range layouts {
		folders = append(folders, files(f, layout))
		for name, file := range folders[i] {
			f.Add(uint8(i), name, file.Data)
		}
	}
	f.Fuzz(func(t *testing.T, layout uint8, name string, data []byte) {
		i := int(layout) % len(layouts)
		fsys := maps.Clone(folders[i])
		fsys[name] = &fstest.MapFile{Data: data}
		if tok, err := Load(fsys, modelType(layouts[i])); err == nil {
			checkRange(t, tok, ">>de<< The \ufb01ne cafe\u0301\u2026</s> Brücke \xff\x00")
		}
	})
}

func BenchmarkEncode(b *testing.B) {
	for _, layout := range []string{"t5-spiece", "bart-merges"} {
		tok := load(b, layout)
		for name, unit := range map[string]string{"words": "The mason checks the wall. ", "oneword": "aaaaaaaaaa"} {
			text := strings.Repeat(unit, 10000)
			b.Run(layout+"/"+name, func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					tok.Encode(text)
				}
			})
		}
	}
}
