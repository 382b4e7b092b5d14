package hub

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Find returns the folder of a model as a user names it: the folder of that
// name if there is one, and otherwise what [Download] gives. A name that could
// only be a path, such as "./model", is never sent to the hub.
func Find(ctx context.Context, name string, opts Options) (dir string, err error) {
	info, err := os.Stat(name)
	switch {
	case err == nil && info.IsDir():
		return name, nil
	case err == nil:
		return "", fmt.Errorf("%s is a file, want the folder that holds config.json (a GGUF file needs llama-server or adapter/llamacpp)", name)
	case looksLikePath(name) && errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("there is no folder %s", name)
	case looksLikePath(name):
		return "", err
	}
	dir, err = Download(ctx, name, opts)
	if errors.Is(err, ErrNotFound) {
		return "", fmt.Errorf("%w; there is no folder of that name either", err)
	}
	return dir, err
}

func looksLikePath(name string) bool {
	model, _, _ := strings.Cut(name, "@")
	return filepath.IsAbs(name) || strings.HasPrefix(name, ".") ||
		strings.Contains(name, `\`) || strings.Count(model, "/") > 1 || strings.HasSuffix(name, "/")
}
