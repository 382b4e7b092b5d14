package hub

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/internal/model/transformer"
	"github.com/plumb/plumb/internal/model/weights"
)

const (
	configFile     = "config.json"
	generationFile = "generation_config.json"
	modulesFile    = "modules.json" // sentence-transformers' list of what follows an encoder
)

// inventory reports whether the snapshot has the files without which loading fails. If so, it
// also returns the optional files that are neither cached nor known to be absent.
func (s snapshot) inventory(tokenizerOnly bool) (loadable bool, unknown []string) {
	if s.commit == "" || !tokenizerOnly && !s.hasWeights() || !tokenizer.Present(os.DirFS(s.dir())) {
		return false, nil
	}
	err := s.forOptionalFiles(tokenizerOnly, func(file string) error {
		if !s.has(file) && !s.knownAbsent(file) {
			unknown = append(unknown, file)
		}
		return nil
	})
	return err == nil, unknown
}

// holdsSettings reports whether a model that lacked this file would load, and give other outputs.
// That leaves out the other forms of a vocabulary, which Python never asks about, and the chat
// template, whose lack is an error.
func (s snapshot) holdsSettings(file string) bool {
	switch file {
	case "tokenizer_config.json":
		return true
	case "special_tokens_map.json", "added_tokens.json":
		return !s.has("tokenizer.json")
	}
	return !slices.Contains(tokenizer.Files(), file)
}

// forOptionalFiles reads the configuration, and calls visit for each other file that loading
// looks for, the weights aside. A file that lists others is read after its visit, which may fetch it.
func (s snapshot) forOptionalFiles(tokenizerOnly bool, visit func(file string) error) error {
	visitAll := func(files []string) error {
		for _, file := range files {
			if err := visit(file); err != nil {
				return err
			}
		}
		return nil
	}
	parse := filesOfConfig
	if tokenizerOnly {
		parse = filesOfAnyConfig
	}
	files, err := readList(s, configFile, parse)
	if err != nil {
		return err
	}
	if err := visitAll(files); err != nil {
		return err
	}
	if !slices.Contains(files, modulesFile) || !s.has(modulesFile) {
		return nil
	}
	files, err = readList(s, modulesFile, filesOfModules)
	if err != nil {
		return err
	}
	return visitAll(files)
}

func readList(s snapshot, name string, parse func(data []byte) ([]string, error)) ([]string, error) {
	data, err := readLimited(filepath.Join(s.dir(), name))
	if err != nil {
		return nil, err
	}
	files, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return files, nil
}

func filesOfConfig(data []byte) ([]string, error) {
	config, err := transformer.ParseConfig(data)
	if err != nil {
		return nil, err
	}
	settings := []string{generationFile}
	if config.TargetVocab == 0 { // an encoder alone
		settings = []string{modulesFile, "sentence_bert_config.json", "config_sentence_transformers.json"}
	}
	return append(settings, tokenizer.Files()...), nil
}

func filesOfAnyConfig([]byte) ([]string, error) {
	return append([]string{generationFile}, tokenizer.Files()...), nil
}

var folderPattern = regexp.MustCompile(`^` + namePart + `$`)

// filesOfModules returns the files of the layers that follow an encoder, each of
// which has a folder.
func filesOfModules(data []byte) (files []string, err error) {
	const maxModules = 16
	var modules []struct{ Path, Type string }
	if err := json.Unmarshal(data, &modules); err != nil {
		return nil, err
	}
	if len(modules) > maxModules {
		return nil, fmt.Errorf("%d modules, the limit is %d", len(modules), maxModules)
	}
	for _, m := range modules {
		switch {
		case m.Path == "" || strings.HasSuffix(m.Type, ".Normalize"): // it has no files of its own
		case !folderPattern.MatchString(m.Path) || !filepath.IsLocal(m.Path):
			return nil, fmt.Errorf("%.80q is not a plain folder name", m.Path)
		case strings.HasSuffix(m.Type, ".Dense"):
			files = append(files, m.Path+"/"+configFile, m.Path+"/"+weights.Files()[0])
		default:
			files = append(files, m.Path+"/"+configFile)
		}
	}
	return files, nil
}

// weightsEntry returns the file that loading would take the weights from, or "".
func (s snapshot) weightsEntry() string {
	entries := weights.Files()
	if i := slices.IndexFunc(entries, s.has); i >= 0 {
		return entries[i]
	}
	return ""
}

// shards returns the files that a weights entry lists, if it is a list.
func (s snapshot) shards(entry string) ([]string, error) {
	if !strings.HasSuffix(entry, weights.IndexSuffix) {
		return nil, nil
	}
	shards, err := weights.Shards(os.DirFS(s.dir()), entry)
	return slices.Sorted(maps.Keys(shards)), err
}

func (s snapshot) hasWeights() bool {
	entry := s.weightsEntry()
	shards, err := s.shards(entry)
	missing := func(file string) bool { return !s.has(file) }
	return entry != "" && err == nil && !slices.ContainsFunc(shards, missing)
}
