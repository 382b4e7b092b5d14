package tokenizer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
)

const maxFileBytes = 64 << 20

// ChatTemplateFile holds a checkpoint's chat template, unless tokenizer_config.json does.
const ChatTemplateFile = "chat_template.jinja"

// Load reads a checkpoint's tokenizer. Its model_type counts only where no file
// names the tokenizer's class, and may be empty.
func Load(fsys fs.FS, modelType string) (*Tokenizer, error) {
	c, err := readConfig(fsys)
	if err != nil {
		return nil, err
	}
	k := chooseClass(fsys, c, modelType)
	var p *pipeline
	if k != generic && (k.model == "" || !has(fsys, pipelineFile) || k.layoutFirst && has(fsys, k.layout.files...)) {
		k.setDefaults(c)
		p, err = k.readLayout(fsys, c)
	} else {
		p, err = readPipeline(fsys, c)
		if err != nil {
			return nil, err
		}
		if p.Model.Type != k.model {
			k = generic
		}
		k.setDefaults(c)
	}
	if err == nil && k.amend != nil {
		err = k.amend(p, c)
	}
	if err != nil {
		return nil, err
	}
	return build(p, c, k)
}

// chooseClass takes the class that the files name, or else the model's if it has
// its files, or else the one that the files suggest.
func chooseClass(fsys fs.FS, c *config, modelType string) *class {
	name := strings.TrimSuffix(strings.TrimSuffix(c.Class, "Fast"), "Tokenizer")
	lists := func(words, word string) bool { return slices.Contains(strings.Fields(words), word) }
	described := has(fsys, pipelineFile)
	usual, suggested := generic, generic
	for _, k := range slices.Backward(classes) {
		if lists(k.names, name) {
			return k
		}
		if lists(k.modelTypes, modelType) {
			usual = k
		}
		if has(fsys, k.layout.files...) {
			suggested = k
		}
	}
	if name != "" && !lists(generic.names, name) {
		c.warn("%s: tokenizer_class %s is not known, so only the files are followed", configFile, c.Class)
	}
	switch {
	case described && name != "":
		return generic
	case usual != generic && has(fsys, usual.layout.files...):
		return usual
	case described && usual.model == "":
		return generic
	case described || suggested == generic:
		return usual
	}
	return suggested
}

func (k *class) readLayout(fsys fs.FS, c *config) (*pipeline, error) {
	p, err := k.layout.read(fsys, k.layout.files, c)
	if missing(err) && k.model != "" {
		return nil, fmt.Errorf("no tokenizer: want %s or %s: %w",
			strings.Join(k.layout.files, " and "), pipelineFile, fs.ErrNotExist)
	}
	if err != nil {
		return nil, err
	}
	added, err := readAddedTokens(fsys)
	p.Added = append(p.Added, added...)
	return p, optional(err)
}

func readPipeline(fsys fs.FS, c *config) (*pipeline, error) {
	data, err := readFile(fsys, pipelineFile)
	if missing(err) {
		return nil, fmt.Errorf("no tokenizer: want %s: %w", pipelineFile, fs.ErrNotExist)
	}
	if err != nil {
		return nil, err
	}
	p := new(pipeline)
	strict := json.NewDecoder(bytes.NewReader(data))
	strict.DisallowUnknownFields()
	if unknown := strict.Decode(p); unknown != nil {
		p = new(pipeline)
		if err := json.Unmarshal(data, p); err != nil {
			return nil, fmt.Errorf("%s: %w", pipelineFile, err)
		}
		c.warn("%s: %s is ignored", pipelineFile, strings.TrimPrefix(unknown.Error(), "json: "))
	}
	if len(p.Model.Vocab.ids) == 0 {
		return nil, fmt.Errorf("%s: the model has no vocabulary", pipelineFile)
	}
	if p.Model.Dropout > 0 {
		c.warn("%s: dropout is ignored", pipelineFile)
	}
	p.file = pipelineFile
	p.Model.complete()
	return p, nil
}

// Files lists every file that [Load] and a chat template may need. No checkpoint has
// them all. Any may go with any model: CodeT5 is a T5 with RoBERTa's tokenizer.
func Files() []string {
	files := []string{configFile, specialFile, addedFile, pipelineFile, ChatTemplateFile, marianTargetVocab}
	for _, k := range classes {
		files = append(files, k.layout.files...)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// Present reports whether fsys has the files of a vocabulary, without reading them.
func Present(fsys fs.FS) bool {
	return has(fsys, pipelineFile) ||
		slices.ContainsFunc(classes, func(k *class) bool { return has(fsys, k.layout.files...) })
}

func has(fsys fs.FS, files ...string) bool {
	return !slices.ContainsFunc(files, func(name string) bool {
		_, err := fs.Stat(fsys, name)
		return err != nil
	})
}

func readFile(fsys fs.FS, name string) ([]byte, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", name, err)
	case len(data) > maxFileBytes:
		return nil, fmt.Errorf("%s: larger than the limit of %d bytes", name, maxFileBytes)
	case bytes.HasPrefix(data, []byte("version https://git-lfs")):
		return nil, fmt.Errorf("%s: holds a Git LFS pointer in place of the tokenizer: run git lfs pull", name)
	}
	return bytes.TrimPrefix(data, []byte("\ufeff")), nil
}

func readJSON[T any](fsys fs.FS, name string, v *T) error {
	data, err := readFile(fsys, name)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func missing(err error) bool { return errors.Is(err, fs.ErrNotExist) }

// optional forgives a missing file.
func optional(err error) error {
	if missing(err) {
		return nil
	}
	return err
}
