package hub

import (
	"encoding/json"
	"fmt"
	"iter"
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

// A state says how much of a checkpoint is cached.
type state int

const (
	lacking  state = iota // something that loading needs is missing
	loadable              // but the hub may have optional files, which would change the output
	whole
)

func (s snapshot) state(tokenizerOnly bool) state {
	if s.commit == "" || !tokenizerOnly && !s.hasWeights() || !tokenizer.Present(os.DirFS(s.dir())) {
		return lacking
	}
	result := whole
	for file, err := range s.optionalFiles(tokenizerOnly) {
		if err != nil {
			return lacking
		}
		if !s.has(file) && !s.knownAbsent(file) {
			result = loadable
		}
	}
	return result
}

const (
	configFile     = "config.json"
	generationFile = "generation_config.json"
	modulesFile    = "modules.json" // sentence-transformers' list of what follows an encoder
)

// optionalFiles reads the configuration, and yields the other files that loading
// looks for, the weights aside. A file that lists others is read only after it
// has been yielded, so the caller can fetch it first.
func (s snapshot) optionalFiles(tokenizerOnly bool) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		all := func(files []string, err error) bool {
			if err != nil {
				yield("", err)
				return false
			}
			return !slices.ContainsFunc(files, func(file string) bool { return !yield(file, nil) })
		}
		parse := filesOfConfig
		if tokenizerOnly {
			parse = filesOfAnyConfig
		}
		files, err := readList(s, configFile, parse)
		if all(files, err) && slices.Contains(files, modulesFile) && s.has(modulesFile) {
			all(readList(s, modulesFile, filesOfModules))
		}
	}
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
