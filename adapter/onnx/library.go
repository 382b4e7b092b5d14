package onnx

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
)

const install = "install it with: pip install --no-deps --target DIR onnxruntime==1.32.0, " +
	"and set Options.Library to the libonnxruntime file in DIR/onnxruntime/capi"

// library is the one copy of ONNX Runtime that a process can have.
var library struct {
	sync.Mutex
	file os.FileInfo // nil unless this package loaded it
}

// loadLibrary loads ONNX Runtime, unless this package or the program has done so.
func loadLibrary(path string) error {
	library.Lock()
	defer library.Unlock()
	if path == "" {
		if library.file == nil && ort.IsInitialized() {
			return nil
		}
		return errors.New("Options.Library is empty, want ONNX Runtime: " + install)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	file, err := os.Stat(path)
	switch {
	case err != nil:
		return fmt.Errorf("no ONNX Runtime library (%w): %s", err, install)
	case file.IsDir():
		return fmt.Errorf("%s is a folder, want the library's file: %s", path, install)
	case library.file != nil && !os.SameFile(file, library.file):
		return fmt.Errorf("cannot load the library %s: this process already has another ONNX Runtime", path)
	case ort.IsInitialized():
		return nil
	}
	ort.SetSharedLibraryPath(path)
	// Errors are returned, so they need not be logged to standard error too.
	if err := ort.InitializeEnvironment(ort.WithLogLevelFatal()); err != nil {
		return fmt.Errorf("the library %s is not ONNX Runtime 1.31 or later (%w): %s", path, err, install)
	}
	library.file = file
	return ort.DisableTelemetry()
}
