package weights

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/plumb/plumb/internal/testkit"
)

// Pieces of pickles. The storage has the key "" and 1,024 floats, and the tensor covers it.
const (
	pickledStorage = "(U\x07storagectorch\nFloatStorage\nU\x00U\x03cpuM\x00\x04tQ"
	pickledTensor  = "ctorch._utils\n_rebuild_tensor_v2\n(" + pickledStorage + "K\x00M\x00\x04\x85K\x01\x85tR"
)

// zipped returns what torch.save would write around a pickle, with the storage above.
func zipped(t testing.TB, pickle string) fstest.MapFS {
	t.Helper()
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, content := range map[string]string{"data.pkl": pickle, "data/": strings.Repeat("\x00", 4096)} {
		// The writer takes a name that ends in a slash for a folder, so the key is patched in afterwards.
		w, err := archive.CreateHeader(&zip.FileHeader{Name: "model/" + strings.ReplaceAll(name, "/", "|"), Method: zip.Store})
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(w, content)
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return folder(torchName, bytes.ReplaceAll(file.Bytes(), []byte("model/data|"), []byte("model/data/")))
}

// aliases returns a state dictionary that has one tensor under n names.
func aliases(n int) string {
	var others strings.Builder
	for i := 1; i < n; i++ {
		fmt.Fprintf(&others, "U\x03%03dh\x00", i)
	}
	return "}(U\x010" + pickledTensor + "q\x00" + others.String() + "u."
}

func TestPickleLimits(t *testing.T) {
	if c, err := Open(zipped(t, aliases(4))); err != nil || len(c.Names()) != 4 {
		t.Fatalf("tied weights are refused: %v", err)
	}
	for message, pickle := range map[string]string{
		"times the size of the file":   aliases(100),
		"more than 2097152 operations": strings.Repeat("\x80\x02", maxOperations+1),
		"a name of 2000 bytes":         "}T\xd0\x07\x00\x00" + strings.Repeat("n", 2000) + "Ns.",
		"has 9 dimensions":             strings.Replace(aliases(1), "M\x00\x04\x85", "("+strings.Repeat("K\x01", 9)+"t", 1),
	} {
		_, err := Open(zipped(t, pickle))
		testkit.WantError(t, err, message)
	}
}

// Printing a dictionary that holds itself would overflow the stack.
func TestStorageKeyThatHoldsItself(t *testing.T) {
	const (
		preamble = "\x8a\x0a" + legacyMagic + ".N.}."
		state    = "}U\x01w" + pickledTensor + "s."
		keys     = "]}q\x00U\x01kh\x00sa."
	)
	_, err := Open(folder(torchName, []byte(preamble+state+keys+"12345678")))
	testkit.WantError(t, err, "malformed")
}

// FuzzPickle spares the fuzzer the archive, whose offsets most changes to a pickle would break.
func FuzzPickle(f *testing.F) {
	f.Add(aliases(3))
	f.Add("\x80\x04\x8c\x0bcollections\x94\x8c\x0bOrderedDict\x93)R(U\x01w" + pickledTensor + "u}b.")
	f.Add(strings.Replace(aliases(1), "M\x00\x04\x85K\x01\x85", "K\x20K\x10\x86K\x01K\x20\x86", 1))
	f.Fuzz(func(t *testing.T, pickle string) {
		c, err := Open(zipped(t, pickle))
		if err != nil {
			return
		}
		for name, tensor := range c.tensors {
			if tensor.Len() > 2048 {
				t.Fatalf("%q has %d elements in a storage of 4,096 bytes", name, tensor.Len())
			}
			if err := tensor.ReadAt(make([]float32, tensor.Len()), 0); err != nil && !strings.Contains(err.Error(), "has type") {
				t.Fatal(err)
			}
		}
	})
}
