package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

var (
	toy     = Format{Kind: "toy model", Version: 2}
	weights = []float32{1, -0.5, 1e-40}
)

func encode(t testing.TB, f Format) []byte {
	t.Helper()
	var buf bytes.Buffer
	if err := f.Write(&buf, JSON("size", 3), Floats("weights", weights), Bytes("empty", nil)); err != nil {
		t.Fatal(err)
	}
	return buf.Bytes()
}

func seal(body []byte) []byte {
	return binary.LittleEndian.AppendUint32(slices.Clip(body), crc32.Checksum(body, castagnoli))
}

func TestLayoutIsStable(t *testing.T) {
	want := seal([]byte("plumb\x00\x01\x09toy model\x02\x00\x00\x00" +
		"\x04size\x01\x00\x00\x003" +
		"\x07weights\x0c\x00\x00\x00\x00\x00\x80\x3f\x00\x00\x00\xbf\xc2\x16\x01\x00" +
		"\x05empty\x00\x00\x00\x00"))
	if got := encode(t, toy); !bytes.Equal(got, want) {
		t.Errorf("wrote\n%q, want\n%q", got, want)
	}
}

func TestSaveAndLoad(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model")
	if err := toy.Save(path, JSON("size", 3), Floats("weights", weights)); err != nil {
		t.Fatal(err)
	}
	if err := toy.Save(path, JSON("size", math.NaN())); err == nil {
		t.Error("saved a value that has no JSON form")
	}
	if err := toy.Save(path, JSON("size", 1), JSON("size", 2)); err == nil {
		t.Error("saved two sections of one name")
	}
	if kind, err := KindOf(path); kind != toy.Kind || err != nil {
		t.Errorf("KindOf = %q, %v", kind, err)
	}
	file, err := Format{Kind: toy.Kind, Version: 3}.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	var size int
	got := make([]float32, len(weights))
	if err := errors.Join(file.JSON("size", &size), file.FloatsInto(got, "weights")); err != nil {
		t.Fatal(err)
	}
	if file.Format != toy || size != 3 || !slices.Equal(got, weights) {
		t.Errorf("read %v, %d, %v", file.Format, size, got)
	}
	for _, err := range []error{file.JSON("absent", &size), file.JSON("weights", &size),
		file.FloatsInto(got[1:], "weights"), file.FloatsInto(got, "size")} {
		if !errors.Is(err, ErrDamaged) {
			t.Errorf("bad section: got %v, want ErrDamaged", err)
		}
	}
	if _, err := toy.Load(path + "x"); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("missing file: %v", err)
	}
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		data []byte
		want error
	}{
		"empty":         {nil, ErrForeign},
		"text":          {[]byte("plumbing is a trade"), ErrForeign},
		"other kind":    {encode(t, Format{Kind: "checkpoint", Version: 1}), ErrKind},
		"later version": {encode(t, Format{Kind: toy.Kind, Version: 3}), ErrNewer},
		"later layout":  {seal([]byte("plumb\x00\x02")), ErrNewer},
		"false size":    {seal([]byte("plumb\x00\x01\x00\x01\x00\x00\x00\x01a\xff\xff\xff\xff")), ErrDamaged},
	} {
		if _, err := toy.Read(bytes.NewReader(c.data)); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestEveryCutAndFlipIsNoticed(t *testing.T) {
	data := encode(t, toy)
	for i := len(magic); i < len(data); i++ {
		flipped := slices.Clone(data)
		flipped[i] ^= 1 << (i % 8)
		for _, bad := range [][]byte{data[:i], flipped} {
			if _, err := toy.Parse(bad); !errors.Is(err, ErrDamaged) {
				t.Fatalf("byte %d: got %v, want ErrDamaged", i, err)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	data := encode(f, toy)
	f.Add(data[:len(data)-checksumSize])
	f.Add([]byte(magic))
	f.Fuzz(func(t *testing.T, body []byte) {
		file, err := toy.Parse(seal(body))
		if err != nil {
			return
		}
		for name := range file.sections {
			values, _ := file.Floats(name)
			for _, v := range values {
				if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
					t.Errorf("section %q gave %v", name, v)
				}
			}
		}
	})
}
