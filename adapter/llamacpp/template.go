package llamacpp

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/hybridgroup/yzma/pkg/llama"

	"github.com/plumb/plumb/internal/model/chat"
)

// A marker is a token that is matched whole, before the text around it is split.
type marker struct {
	id         int
	spelling   string
	attributes llama.TokenAttr
}

func (m marker) has(a llama.TokenAttr) bool { return m.attributes&a != 0 }

func (m marker) special() bool { return m.has(llama.TokenAttrControl | llama.TokenAttrUnknown) }

// A template is a GGUF file's chat template, with the tokens that mark its turns.
type template struct {
	dialect chat.Dialect
	markers map[string]marker // by spelling
	pattern *regexp.Regexp    // matches any of them
}

// readTemplate returns nil if the file has none. Its markers are the special
// tokens, and the other added tokens that it spells, as some models' roles are.
func readTemplate(weights llama.Model, added []marker) *template {
	source := llama.ModelChatTemplate(weights, "")
	if source == "" {
		return nil
	}
	native := llama.ModelGetVocab(weights)
	named := map[string]string{}
	for name, token := range map[string]llama.Token{
		"bos_token": llama.VocabBOS(native), "eos_token": llama.VocabEOS(native), "pad_token": llama.VocabPAD(native),
	} {
		if token != llama.TokenNull {
			named[name] = llama.VocabGetText(native, token)
		}
	}

	t := &template{markers: map[string]marker{}}
	t.dialect = chat.Dialect{Render: chat.Compile(source, named), Markers: t.find}
	alternatives := []string{`[^\s\S]`} // matches nothing
	for _, m := range added {
		switch {
		case m.spelling == "":
			continue
		case m.special():
			t.dialect.Special = append(t.dialect.Special, m.spelling)
		case strings.ContainsAny(m.spelling, "<[") && strings.Contains(source, m.spelling):
			t.dialect.Ordinary = append(t.dialect.Ordinary, m.spelling)
		default:
			continue
		}
		t.markers[m.spelling] = m
		alternatives = append(alternatives, regexp.QuoteMeta(strings.ToValidUTF8(m.spelling, "\ufffd")))
	}
	t.pattern = regexp.MustCompile(strings.Join(alternatives, "|"))
	t.pattern.Longest()
	return t
}

// find returns the markers that text spells.
func (t *template) find(text string) ([]int, error) {
	var ids []int
	for _, spelling := range t.pattern.FindAllString(text, -1) {
		ids = append(ids, t.markers[spelling].id)
	}
	return ids, nil
}

// chat renders messages, and encodes what lies between the template's own markers as ordinary text.
func (v *vocabulary) chat(messages []chat.Message) ([]int, error) {
	t := v.template
	text, restore, err := chat.Render(messages, t.dialect)
	if err != nil {
		return nil, err
	}
	var tokens []int
	for {
		at := t.pattern.FindStringIndex(text)
		if at == nil {
			break
		}
		m := t.markers[text[at[0]:at[1]]]
		between := text[:at[0]]
		text = text[at[1]:]
		if m.has(llama.TokenAttrLstrip) {
			between = strings.TrimRightFunc(between, unicode.IsSpace)
		}
		if m.has(llama.TokenAttrRstrip) {
			text = strings.TrimLeftFunc(text, unicode.IsSpace)
		}
		tokens = v.encode(tokens, restore(between), t.dialect.Ordinary)
		tokens = append(tokens, m.id)
	}
	tokens = v.encode(tokens, restore(text), t.dialect.Ordinary)
	// As in llama.cpp, a model that wants a start token gets one where its template writes none.
	if len(v.before) > 0 && (len(tokens) == 0 || tokens[0] != v.before[0]) {
		tokens = slices.Concat(v.before, tokens)
	}
	return tokens, nil
}
