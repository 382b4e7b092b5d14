package weights

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/plumb/plumb/internal/testkit"
)

const (
	safetensorsName = "model.safetensors"
	torchName       = "pytorch_model.bin"
)

// samples are written by scripts/fixtures/make_weights_fixtures.py.
var samples = map[string]string{
	"a.safetensors":     safetensorsName,
	"zip.bin":           torchName,
	"zip-protocol4.bin": torchName,
	"legacy.bin":        torchName,
}

func sample(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func folder(name string, data []byte) fstest.MapFS { return fstest.MapFS{name: {Data: data}} }

func checkTensors(t *testing.T, fsys fs.FS, want map[string]Array) *Checkpoint {
	t.Helper()
	c, err := Open(fsys)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	for name, want := range want {
		got, ok := c.Tensor(name)
		if !ok || !slices.Equal(got.Shape, want.Shape) {
			t.Fatalf("%s: found %t with shape %v, want %v", name, ok, got.Shape, want.Shape)
		}
		for from := range len(want.Data) + 1 {
			for to := from; to <= len(want.Data); to++ {
				dst := make([]float32, to-from)
				if err := got.ReadAt(dst, from); err != nil || !slices.Equal(dst, want.Data[from:to]) {
					t.Fatalf("%s[%d:%d] = %v, %v; want %v", name, from, to, dst, err, want.Data[from:to])
				}
			}
		}
		if got.ReadAt(make([]float32, 1), got.Len()) == nil || got.ReadAt(nil, -1) == nil {
			t.Errorf("%s: a read out of range succeeded", name)
		}
	}
	return c
}

func expected(t *testing.T) (want map[string]Array) {
	t.Helper()
	if err := json.Unmarshal(sample(t, "expected.json"), &want); err != nil {
		t.Fatal(err)
	}
	delete(want, "positions")
	return want
}

func TestReadsWhatPyTorchWrote(t *testing.T) {
	for file, name := range samples {
		t.Run(file, func(t *testing.T) {
			c := checkTensors(t, folder(name, sample(t, file)), expected(t))
			for name, want := range map[string]Type{"matrix": Float32, "half": Float16, "brain": BFloat16, "positions": "I64"} {
				if got, _ := c.Tensor(name); got.Type != want {
					t.Errorf("%s has type %s, want %s", name, got.Type, want)
				}
			}
			integers, _ := c.Tensor("positions")
			testkit.WantError(t, integers.ReadAt(make([]float32, 1), 0), `"positions" has type I64`)
		})
	}
}

func TestReadsWithoutRandomAccess(t *testing.T) {
	var buf bytes.Buffer
	w := zip.NewWriter(&buf)
	if err := errors.Join(w.AddFS(folder(safetensorsName, sample(t, "a.safetensors"))), w.Close()); err != nil {
		t.Fatal(err)
	}
	r, err := zip.NewReader(bytes.NewReader(buf.Bytes()), int64(buf.Len()))
	if err != nil {
		t.Fatal(err)
	}
	checkTensors(t, r, expected(t))
}

func TestShards(t *testing.T) {
	// The hub's converter lists tied tensors that it drops, and transformers reads whatever the shards hold.
	index := `{"weight_map": {"matrix": "one", "half": "two", "dropped": "one"}}`
	for file, name := range samples {
		data := sample(t, file)
		fsys := fstest.MapFS{name + IndexSuffix: {Data: []byte(index)}, "one": {Data: data}, "two": {Data: data}}
		if got := checkTensors(t, fsys, expected(t)).Names(); slices.Contains(got, "dropped") {
			t.Errorf("%s: Names() = %v", file, got)
		}
		for index, message := range map[string]string{
			`{"weight_map": {"matrix": "three"}}`:  "three",
			`{"weight_map": {"matrix": "../one"}}`: "not a plain file name",
			`{"weight_map": {"matrix": "a\\b"}}`:   "not a plain file name",
			`{}`:                                   "lists 0 shards",
			`{"weight_map"`:                        "not JSON",
		} {
			fsys[name+IndexSuffix].Data = []byte(index)
			_, err := Open(fsys)
			testkit.WantError(t, err, message)
		}
	}
}

func TestEveryFloat16(t *testing.T) {
	for h, got := range float16Table() {
		exponent, fraction := h>>10&31, float64(h&1023)
		want := math.Ldexp(1024+fraction, exponent-25)
		switch {
		case exponent == 0:
			want = math.Ldexp(fraction, -24)
		case exponent == 31 && fraction == 0:
			want = math.Inf(1)
		case exponent == 31:
			if !math.IsNaN(float64(got)) {
				t.Fatalf("%#04x = %g, want NaN", h, got)
			}
			continue
		}
		if math.Abs(float64(got)) != want || math.Signbit(float64(got)) != (h >= 1<<15) {
			t.Fatalf("%#04x = %g, want magnitude %g", h, got, want)
		}
	}
}

func TestWriteSafetensors(t *testing.T) {
	var buf bytes.Buffer
	want := expected(t)
	if err := WriteSafetensors(&buf, want); err != nil {
		t.Fatal(err)
	}
	checkTensors(t, folder(safetensorsName, buf.Bytes()), want)
	testkit.WantError(t, WriteSafetensors(io.Discard, map[string]Array{"w": {Shape: []int{2}}}), "shape [2] but 0 elements")
}

func TestEveryTruncationIsRefusedByName(t *testing.T) {
	for file, name := range samples {
		data := sample(t, file)
		for n := range data {
			_, err := Open(folder(name, data[:n]))
			testkit.WantError(t, err, name+": ", "truncated")
		}
	}
}

func TestLies(t *testing.T) {
	safetensors := func(header string, size int) fs.FS {
		data := append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...)
		return folder(safetensorsName, append(data, make([]byte, size)...))
	}
	legacy := func(old, with string) fs.FS {
		return folder(torchName, bytes.Replace(sample(t, "legacy.bin"), []byte(old), []byte(with), 1))
	}
	const a = `"a":{"dtype":"F32","shape":[2],"data_offsets":[0,8]}`
	for message, fsys := range map[string]fs.FS{
		"no weights":            fstest.MapFS{},
		"git lfs pull":          folder(safetensorsName, []byte("version https://git-lfs.github.com/spec/v1\n")),
		"not a safetensors":     folder(safetensorsName, []byte("<!DOCTYPE html>")),
		"not a file written by": folder(torchName, []byte("<!DOCTYPE html>")),
		"bad header":            safetensors(`[1]`, 0),
		"4 bytes follow":        safetensors(`{`+a+`}`, 12),
		`"b" starts at byte 4`:  safetensors(`{`+a+`,"b":{"dtype":"F32","shape":[2],"data_offsets":[4,12]}}`, 12),
		"takes 12 bytes":        safetensors(`{"a":{"dtype":"F32","shape":[3],"data_offsets":[0,8]}}`, 8),
		"unknown type":          safetensors(`{"a":{"dtype":"Q4","shape":[3],"data_offsets":[0,0]}}`, 0),
		"more than":             safetensors(`{"a":{"dtype":"F32","shape":[4294967296,4294967296],"data_offsets":[0,0]}}`, 0),
		"is negative":           safetensors(`{"a":{"dtype":"F32","shape":[-1,-1],"data_offsets":[0,4]}}`, 4),
		`asks for "os.getcwd"`:  legacy("collections\nOrderedDict", "os\ngetcwd"),
		"[5 6] with strides":    legacy("K\x04K\x06\x86", "K\x05K\x06\x86"),
		"strides [7 1]":         legacy("K\x06K\x01\x86", "K\x07K\x01\x86"),
		"two types or sizes":    legacy("K\x18N", "K\x19N"),
	} {
		_, err := Open(fsys)
		testkit.WantError(t, err, message)
	}
}

// FuzzOpen checks that whatever opens can be read, and is no larger than its file.
func FuzzOpen(f *testing.F) {
	for file, name := range samples {
		f.Add(sample(f, file), name == torchName)
	}
	f.Fuzz(func(t *testing.T, data []byte, torch bool) {
		name := safetensorsName
		if torch {
			name = torchName
		}
		c, err := Open(folder(name, data))
		if err != nil {
			return
		}
		defer c.Close()
		for name, tensor := range c.tensors {
			if tensor.Len() > len(data) {
				t.Fatalf("%q has %d elements in a file of %d bytes", name, tensor.Len(), len(data))
			}
			if err := tensor.ReadAt(make([]float32, tensor.Len()), 0); err != nil && !strings.Contains(err.Error(), "has type") {
				t.Fatal(err)
			}
		}
	})
}

func BenchmarkReadAt(b *testing.B) {
	dst := make([]float32, 1<<16)
	for _, typ := range []Type{Float32, Float16, BFloat16} {
		tensor := Tensor{Shape: []int{len(dst)}, Type: typ, data: bytes.NewReader(make([]byte, 4*len(dst)))}
		b.Run(string(typ), func(b *testing.B) {
			b.SetBytes(4 * int64(len(dst)))
			for b.Loop() {
				if err := tensor.ReadAt(dst, 0); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func FuzzShards(f *testing.F) {
	f.Add(`{"metadata": {}, "weight_map": {"a": "one.safetensors", "b": "two.safetensors"}}`)
	f.Add(`{"weight_map": {"a": "../one", "b": "C:\\two"}}`)
	f.Fuzz(func(t *testing.T, index string) {
		shards, _ := Shards(folder("index", []byte(index)), "index")
		for file := range shards {
			if !fs.ValidPath(file) || strings.ContainsAny(file, `/\`) || file == "." {
				t.Errorf("shard %q is accepted", file)
			}
		}
	})
}
