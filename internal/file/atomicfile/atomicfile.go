// Package atomicfile writes files that are either whole or absent.
package atomicfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write gives path the bytes that write produces. They go, buffered, to a
// temporary file beside path, which takes its name once they are on disk. If
// anything fails, path is as it was and the temporary file is gone.
//
// A file that is replaced keeps its permissions, and a symbolic link to it is
// followed. A device or a named pipe cannot be replaced and is written directly.
func Write(path string, write func(io.Writer) error) error {
	if err := replace(path, write); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

func replace(path string, write func(io.Writer) error) error {
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return withoutPath(err)
	case !old.Mode().IsRegular():
		return overwrite(path, write)
	default:
		path, err = filepath.EvalSymlinks(path)
		if err != nil {
			return withoutPath(err)
		}
	}

	// os.CreateTemp would make the file private, whatever the umask.
	name := filepath.Join(filepath.Dir(path), ".tmp-"+rand.Text())
	temp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return withoutPath(err)
	}
	defer func() {
		// Both fail harmlessly after the rename.
		_ = temp.Close()
		_ = os.Remove(name)
	}()

	if old != nil {
		if err := temp.Chmod(old.Mode().Perm()); err != nil {
			return withoutPath(err)
		}
	}
	if err := writeBuffered(temp, write); err != nil {
		return err
	}
	if err := errors.Join(temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(name, path)
}

func overwrite(path string, write func(io.Writer) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return withoutPath(err)
	}
	return errors.Join(writeBuffered(f, write), f.Close())
}

func writeBuffered(f *os.File, write func(io.Writer) error) error {
	w := bufio.NewWriterSize(f, 64<<10)
	if err := write(w); err != nil {
		return err
	}
	return withoutPath(w.Flush())
}

// withoutPath drops the file name from an error of package os: Write names the
// file that its caller knows, not the temporary one.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
