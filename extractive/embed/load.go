package embed

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/plumb/plumb/internal/model/checkpoint"
	"github.com/plumb/plumb/internal/model/settings"
	"github.com/plumb/plumb/internal/model/tokenizer"
	"github.com/plumb/plumb/internal/model/transformer"
)

// Load reads the checkpoint in a folder, as sentence-transformers saves it. A plain
// encoder with no modules.json gets the mean of its tokens' states, as it does there.
// The E5 models name their prompts only in their cards, so they are known by the folder's path.
// Nothing in the files is executed, and none stays open.
func Load(dir string) (*Model, error) {
	fsys, err := checkpoint.Folder(dir)
	if err != nil {
		return nil, fmt.Errorf("embed: %w", err)
	}
	m, err := load(fsys)
	if err != nil {
		return nil, fmt.Errorf("embed: loading %s: %w", dir, err)
	}
	if m.prompts == (prompts{}) && e5Name.MatchString(dir) {
		m.prompts = prompts{query: "query: ", passage: "passage: "}
	}
	return m, nil
}

var e5Name = regexp.MustCompile(`(?i)\be5-(small|base|large)\b`)

// LoadFS is [Load] for a checkpoint at the root of a file system, such as an embedded one.
func LoadFS(fsys fs.FS) (*Model, error) {
	m, err := load(fsys)
	if err != nil {
		return nil, fmt.Errorf("embed: %w", err)
	}
	return m, nil
}

// A module is an entry of modules.json.
type module struct{ Path, Type string }

func (m module) kind() string { return m.Type[strings.LastIndexByte(m.Type, '.')+1:] }
func (m module) dir() string  { return cmp.Or(m.Path, ".") }

func load(fsys fs.FS) (*Model, error) {
	m := &Model{poolings: []pooling{poolMean}}
	modules := []module{{Type: "Transformer"}}
	switch data, err := settings.ReadFile(fsys, "modules.json"); {
	case errors.Is(err, fs.ErrNotExist):
		m.warnings = append(m.warnings,
			"there is no modules.json, so the mean of the tokens' states is taken; the model may not have been trained for that")
	case err != nil:
		return nil, err
	default:
		if err := json.Unmarshal(data, &modules); err != nil {
			return nil, fmt.Errorf("modules.json: %w", err)
		}
		if len(modules) < 2 || modules[0].kind() != "Transformer" || modules[1].kind() != "Pooling" {
			return nil, errors.New("modules.json: want a Transformer and then a Pooling")
		}
	}
	err := m.configure(fsys, "config_sentence_transformers.json", func(config *settings.File) error {
		named := settings.Get[map[string]string](config, "prompts", nil)
		plain := named[settings.Get(config, "default_prompt_name", "")]
		m.prompts = prompts{plain, cmp.Or(named["query"], plain), cmp.Or(named["document"], named["passage"], plain)}
		settings.Neutral(config, "similarity_fn_name", "cosine")
		config.Ignore("__version__", "model_type")
		return nil
	})
	if err := cmp.Or(err, m.loadEncoder(fsys, modules[0].dir())); err != nil {
		return nil, err
	}
	if err := m.loadHead(fsys, modules[1:]); err != nil {
		return nil, err
	}
	return m, nil
}

// configure shows read a JSON file, which is empty if it is absent, and notes the fields left unread.
func (m *Model) configure(fsys fs.FS, name string, read func(*settings.File) error) error {
	data, err := settings.ReadFile(fsys, name)
	if errors.Is(err, fs.ErrNotExist) {
		data = []byte("{}")
	} else if err != nil {
		return err
	}
	config, err := settings.Parse(data)
	if err == nil {
		err = read(config)
		err = cmp.Or(config.Err, err)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	m.warnings = append(m.warnings, config.Unread(name+": ")...)
	return nil
}

func (m *Model) loadEncoder(root fs.FS, dir string) error {
	fsys, err := fs.Sub(root, dir)
	if err != nil {
		return err
	}
	config, err := transformer.ReadConfig(fsys)
	if err != nil {
		return err
	}
	if config.TargetVocab != 0 {
		return fmt.Errorf("a %s model writes text; want a sentence encoder, such as sentence-transformers/all-MiniLM-L6-v2", config.Family)
	}
	if m.tokenizer, err = tokenizer.Load(fsys, config.Family); err != nil {
		return err
	}
	if m.frame, err = m.tokenizer.Frame("", ""); err != nil {
		return err
	}
	if len(m.frame.Before)+len(m.frame.After) == 0 {
		return errors.New("the tokenizer puts no token around a text, as an encoder's does")
	}
	if m.network, err = transformer.Load(fsys, config, false); err != nil {
		return err
	}
	m.warnings = append(append(m.warnings, m.tokenizer.Warnings()...), m.network.Warnings...)

	// Newer checkpoints keep the limit on tokens with the tokenizer, where a huge number stands for none.
	var tokenizerConfig struct {
		Limit float64 `json:"model_max_length"`
	}
	limit := config.MaxSource
	if data, err := settings.ReadFile(fsys, "tokenizer_config.json"); err == nil && json.Unmarshal(data, &tokenizerConfig) == nil && tokenizerConfig.Limit > 0 {
		limit = int(min(tokenizerConfig.Limit, float64(limit)))
	}
	return m.configure(fsys, "sentence_bert_config.json", func(f *settings.File) error {
		m.maxTokens = min(settings.Get(f, "max_seq_length", limit), config.MaxSource)
		m.lowerCase = settings.Get(f, "do_lower_case", false)
		settings.Neutral(f, "transformer_task", "feature-extraction")
		settings.Neutral(f, "module_output_name", "token_embeddings")
		f.Ignore("modality_config", "unpad_inputs")
		if m.maxTokens <= len(m.frame.Before)+len(m.frame.After) {
			return fmt.Errorf("a limit of %d tokens leaves no room for text", m.maxTokens)
		}
		return nil
	})
}

// loadHead reads the modules after the encoder.
func (m *Model) loadHead(root fs.FS, modules []module) error {
	width := m.network.Width
	for i, mod := range modules {
		name := path.Join(mod.dir(), "config.json")
		var read func(*settings.File) error
		switch kind := mod.kind(); {
		case kind == "Normalize":
			m.stages = append(m.stages, normalize)
			continue
		case kind == "Pooling" && i == 0:
			read = func(config *settings.File) error {
				m.poolings = readPooling(config)
				width *= len(m.poolings)
				config.Ignore("*embedding_dimension")
				if !settings.Get(config, "include_prompt", true) && m.prompts != (prompts{}) {
					return errors.New("leaving the prompt out of the pooling is not supported")
				}
				return nil
			}
		case kind == "Dense":
			read = func(config *settings.File) error {
				fsys, err := fs.Sub(root, mod.dir())
				if err != nil {
					return err
				}
				config.Ignore("in_features")
				settings.Neutral(config, "module_input_name", "sentence_embedding")
				settings.Neutral(config, "module_output_name", "sentence_embedding")
				dense, out, err := readDense(fsys, config, width)
				m.stages, width = append(m.stages, dense), out
				return err
			}
		default:
			return fmt.Errorf("modules.json: the module %s is not supported, only Dense and Normalize after the Pooling", mod.Type)
		}
		if _, err := fs.Stat(root, name); err != nil {
			return fmt.Errorf("modules.json lists a %s: %w", mod.kind(), err)
		}
		if err := m.configure(root, name, read); err != nil {
			return err
		}
	}
	return nil
}
