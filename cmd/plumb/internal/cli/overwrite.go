package cli

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// CheckOutputsAreNoInputs refuses to write, by a flag or through standard output,
// a file that the command reads: one of files, or one that an input flag names.
// [Flags.Parse] calls it with the files that it returns.
func (f *Flags) CheckOutputsAreNoInputs(files []string) error {
	type output struct {
		harm string
		file fs.FileInfo // nil if it does not exist
	}
	inputs := slices.Clone(OrStdin(files))
	outputs := []output{{"standard output leads to", f.stdout}}
	f.Visit(func(declared *flag.Flag) {
		switch value := declared.Value.(type) {
		case *inputValue:
			inputs = append(inputs, string(*value))
		case *inputsValue:
			inputs = append(inputs, *value...)
		case *outputValue:
			file, _ := os.Stat(string(*value))
			outputs = append(outputs, output{"-" + declared.Name + " would replace", file})
		}
	})

	for _, name := range inputs {
		input, _ := os.Stat(name)
		if name == "-" {
			name, input = stdinName, f.stdin
		}
		if input == nil || !input.Mode().IsRegular() {
			continue
		}
		for _, out := range outputs {
			if os.SameFile(input, out.file) {
				return Usagef("%s %s, which is also an input; write to another file", out.harm, name)
			}
		}
	}
	return nil
}

// CheckOutput finds out, before the work is done, whether its result can go to
// the path that a flag names. It lets a file be replaced only by another of its
// kind: with the name forgotten, as in "-out *.jsonl", the path is an input's.
func CheckOutput(flag, path, kind string, isOfKind func(path string) bool) error {
	if info, err := os.Stat(path); err == nil {
		switch {
		case info.IsDir():
			return Usagef("%s names a file, but %s is a folder", flag, path)
		case !info.Mode().IsRegular():
			return nil
		case info.Size() > 0 && !isOfKind(path):
			return Usagef("%s would replace %s, which is not %s; give another name, or remove the file",
				flag, path, kind)
		}
	}
	trial, err := os.CreateTemp(filepath.Dir(path), ".plumb-*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	_ = trial.Close()
	return os.Remove(trial.Name())
}

// fileBehind describes the file of a standard stream, or returns nil.
func fileBehind(stream any) fs.FileInfo {
	file, ok := stream.(*os.File)
	if !ok {
		return nil
	}
	info, _ := file.Stat()
	return info
}
