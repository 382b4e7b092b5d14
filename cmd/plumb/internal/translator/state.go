package translator

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/plumb/plumb/cmd/plumb/internal/translator/subword"
	"github.com/plumb/plumb/internal/file/store"
)

// stateName is the file from which a run resumes. Using the model does not need it.
const stateName = "training.plumb"

var stateFormat = store.Format{Kind: "translator run", Version: 1}

// state is what a saved run holds beside its weights and moments.
type state struct {
	Options    Options
	Data       string // the training text's digest
	Vocabulary []subword.Piece
	Step       int // updates done
}

// save writes the state, then the model, which a resumed run can always write again.
func (t *Trainer) save() error {
	if err := os.MkdirAll(t.dir, 0o777); err != nil {
		return err
	}
	first, second := t.adam.Moments(0)
	if err := stateFormat.Save(filepath.Join(t.dir, stateName),
		store.JSON("state", t.state), store.Floats("weights", t.net.Values),
		store.Floats("first moment", first), store.Floats("second moment", second)); err != nil {
		return err
	}
	return t.export()
}

// resume loads the folder's run, if it has one.
func (t *Trainer) resume() (bool, error) {
	file, err := stateFormat.Load(filepath.Join(t.dir, stateName))
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(filepath.Join(t.dir, configName)); err == nil {
			return false, fmt.Errorf("%s holds a model but no run to resume; choose another folder", t.dir)
		}
		return false, nil
	}
	if err != nil {
		return false, err
	}
	if err := t.restore(file); err != nil {
		return false, fmt.Errorf("cannot resume %s: %w", t.dir, err)
	}
	return true, nil
}

func (t *Trainer) restore(file *store.File) error {
	var saved state
	switch err := file.JSON("state", &saved); {
	case err != nil:
		return err
	case saved.Options != t.Options:
		return fmt.Errorf("it was started with %s; repeat those settings or choose another folder",
			differences(saved.Options, t.Options))
	case saved.Data != t.Data:
		return errors.New("it was started on other training text; choose another folder")
	case saved.Step < 0 || firstPiece+len(saved.Vocabulary) > t.Options.Pieces:
		return fmt.Errorf("%w: update %d, %d pieces", store.ErrDamaged, saved.Step, len(saved.Vocabulary))
	}
	t.state = saved
	t.allocate()
	first, second := t.adam.Moments(0)
	err := errors.Join(file.FloatsInto(t.net.Values, "weights"),
		file.FloatsInto(first, "first moment"), file.FloatsInto(second, "second moment"))
	t.net.refresh()
	return err
}

// differences lists the options in which a saved run differs, such as "Epochs:12, not Epochs:13".
func differences(saved, given Options) string {
	fields := func(o Options) []string {
		return strings.FieldsFunc(fmt.Sprintf("%+v", o), func(r rune) bool { return r == ' ' || r == '{' || r == '}' })
	}
	var list []string
	now := fields(given)
	for i, then := range fields(saved) {
		if then != now[i] {
			list = append(list, then+", not "+now[i])
		}
	}
	return strings.Join(list, ", and ")
}
