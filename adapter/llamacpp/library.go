package llamacpp

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
	"github.com/hybridgroup/yzma/pkg/llama"
	"github.com/hybridgroup/yzma/pkg/loader"
	"github.com/hybridgroup/yzma/pkg/utils"
	"github.com/jupiterrider/ffi"
)

const install = "install build 9222 with: micromamba create -p DIR -c conda-forge 'llama.cpp=9222=cpu*', " +
	"and set Options.Library to DIR/lib"

// library is the one copy of llama.cpp that a process can have.
var library struct {
	sync.Mutex
	file os.FileInfo // of libllama, once it is loaded

	// tokenize is llama_tokenize. yzma's own crashes on a text that holds a NUL.
	tokenize func(v llama.Vocab, text *byte, size int32, tokens *llama.Token, room int32, frame, markers bool) int32
}

// loadLibrary loads llama.cpp from a folder, unless it is loaded already.
func loadLibrary(dir string) error {
	if dir == "" {
		return errors.New("Options.Library is empty: " + install)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	path := loader.GetLibraryFilename(dir, "llama")
	file, err := os.Stat(path)
	if err != nil {
		return fmt.Errorf("no llama.cpp library in the folder %s (%w): %s", dir, err, install)
	}

	library.Lock()
	defer library.Unlock()
	if library.file != nil {
		if !os.SameFile(file, library.file) {
			return fmt.Errorf("cannot load the library %s: this process has llama.cpp from %s", path, llama.LibPath())
		}
		return nil
	}
	lib, err := ffi.Load(path)
	if err != nil {
		return fmt.Errorf("cannot load the llama.cpp library (%w): %s", err, install)
	}
	if err := bind(lib, dir); err != nil {
		err = errors.Join(err, lib.Close())
		return fmt.Errorf("the library %s is not a build of llama.cpp that fits (%w): %s", path, err, install)
	}
	llama.LogSet(purego.NewCallback(complaints.add))
	llama.Init()
	library.file = file
	return nil
}

func bind(lib ffi.Lib, dir string) error {
	if err := checkLayout(lib); err != nil {
		return err
	}
	if err := register(lib, "llama_tokenize", &library.tokenize); err != nil {
		return err
	}
	return llama.Load(dir)
}

// register sets *function to the library's function of that name.
func register[F any](lib ffi.Lib, name string, function *F) error {
	address, err := lib.Get(name)
	if err != nil {
		return err
	}
	purego.RegisterFunc(function, address)
	return nil
}

// checkLayout compares the library's structs with yzma's. They are passed by value and
// change between builds, and llama.cpp tells no version, so a mismatch would corrupt memory.
// Fields with well-known defaults show whether each is where yzma expects it.
func checkLayout(lib ffi.Lib) error {
	m, err := defaults[llama.ModelParams](lib, "llama_model_default_params")
	if err != nil {
		return err
	}
	if m.NGpuLayers != -1 || m.SplitMode != llama.SplitModeLayer || m.VocabOnly != 0 || m.UseMmap != 1 ||
		m.UseExtraBufts != 1 || m.NoAlloc != 0 {
		return errors.New("its model parameters have another layout")
	}
	c, err := defaults[llama.ContextParams](lib, "llama_context_default_params")
	if err != nil {
		return err
	}
	if c.NSeqMax != 1 || c.NRsSeq != 0 || c.CtxType != 0 || c.FlashAttentionType != llama.FlashAttentionTypeAuto ||
		c.YarnExtFactor != -1 || c.DefragThold != -1 || c.TypeK != llama.GGMLTypeF16 || c.TypeV != llama.GGMLTypeF16 ||
		c.SwaFull != 1 || c.KVUnified != 0 || c.NSamplers != 0 {
		return errors.New("its context parameters have another layout")
	}
	return nil
}

// defaults calls a function that should return the struct T, with room for a much larger one.
func defaults[T any](lib ffi.Lib, name string) (T, error) {
	const words, untouched = 256, 0xa5
	var value T
	large := ffi.NewType(slices.Repeat([]*ffi.Type{&ffi.TypeUint64}, words)...)
	f, err := lib.Prep(name, &large)
	if err != nil {
		return value, err
	}
	room := bytes.Repeat([]byte{untouched}, 8*words)
	f.Call(&room[0])
	own := unsafe.Slice((*byte)(unsafe.Pointer(&value)), unsafe.Sizeof(value))
	beyond := room[copy(own, room):]
	if bytes.Count(beyond, []byte{untouched}) != len(beyond) {
		return value, fmt.Errorf("%s returns a larger struct", name)
	}
	return value, nil
}

// complaints takes llama.cpp's log, which would otherwise go to standard error.
var complaints errorLog

// An errorLog keeps the first error that was logged since it was last taken.
type errorLog struct {
	mu    sync.Mutex
	first string
}

func (l *errorLog) add(level int32, text *byte, _ uintptr) uintptr {
	const levelError = 4 // GGML_LOG_LEVEL_ERROR
	l.mu.Lock()
	defer l.mu.Unlock()
	if level == levelError && l.first == "" {
		l.first = strings.TrimSpace(utils.BytePtrToString(text))
	}
	return 0
}

func (l *errorLog) take() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	first := l.first
	l.first = ""
	return first
}

// explained runs a call into llama.cpp, and adds to its error the reason that was logged.
func explained(call func() error) error {
	complaints.take()
	err := call()
	if reason := complaints.take(); err != nil && reason != "" {
		return fmt.Errorf("%w: %s", err, reason)
	}
	return err
}
