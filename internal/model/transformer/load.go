package transformer

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/plumb/plumb/internal/compute/parallel"
	"github.com/plumb/plumb/internal/compute/vec"
	"github.com/plumb/plumb/internal/model/weights"
)

// Load reads and packs the network that config describes. With quantize its
// matrices are rounded to int8; otherwise each is kept in the narrowest format
// that holds it exactly.
func Load(fsys fs.FS, config Config, quantize bool) (*Model, error) {
	checkpoint, err := weights.Open(fsys)
	if err != nil {
		return nil, err
	}
	b := build(config.Fields, checkpoint)
	if b.Err == nil {
		b.Err = b.pack(quantize)
	}
	if err := cmp.Or(b.Err, checkpoint.Close()); err != nil {
		return nil, err
	}
	b.Warnings = append(b.Unread(ConfigFile+": "), b.unusedTensors()...)
	b.shareWork()
	return b.Model, nil
}

// pack reads the matrices.
func (b *builder) pack(quantize bool) error {
	pack := matrixSource.packExactly
	if quantize {
		pack = matrixSource.packRounded
	}
	// The token tables take longest, so they start first.
	slices.SortStableFunc(b.pending, func(x, y matrixSource) int { return cmp.Compare(y.rows, x.rows) })
	var values int64
	for _, s := range b.pending {
		values += int64(s.rows+vec.PanelRows) * int64(s.cols)
	}
	arena := vec.NewArena(4 * values) // enough for the widest format
	errs := make([]error, len(b.pending))
	parallel.Do(len(errs), parallel.Func(func(i int) {
		s := b.pending[i]
		errs[i] = s.transpose()
		if errs[i] == nil {
			errs[i] = pack(s, arena)
		}
	}))
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	for _, s := range b.pending {
		b.bytes, b.widest = b.bytes+int64(s.dst.weights.Bytes()), max(b.widest, s.cols)
	}
	return nil
}

func (b *builder) unusedTensors() []string {
	const listed = 5
	unused := slices.DeleteFunc(b.checkpoint.Names(), func(name string) bool { return b.used[name] })
	if len(unused) == 0 {
		return nil
	}
	list := strings.Join(unused[:min(len(unused), listed)], ", ")
	if len(unused) > listed {
		list += fmt.Sprintf(" and %d more", len(unused)-listed)
	}
	return []string{"the weights hold tensors that " + ConfigFile + " does not call for, and which go unused: " + list}
}
