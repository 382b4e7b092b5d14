package weights

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
)

// A safetensors file is the length of a JSON header in 8 bytes, the header, and
// the tensors' bytes without gap or overlap.

const metadataKey = "__metadata__"

type headerEntry struct {
	Type    Type     `json:"dtype"`
	Shape   []int64  `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"` // from the end of the header
}

func parseSafetensors(file *io.SectionReader) (map[string]Tensor, error) {
	header, data, err := readHeader(file)
	if err != nil {
		return nil, err
	}
	inFileOrder := slices.SortedFunc(maps.Keys(header), func(a, b string) int {
		x, y := header[a].Offsets, header[b].Offsets
		return cmp.Or(slices.Compare(x[:], y[:]), cmp.Compare(a, b))
	})
	tensors := make(map[string]Tensor, len(header))
	var end int64
	for _, name := range inFileOrder {
		entry := header[name]
		if entry.Offsets[0] != end {
			return nil, fmt.Errorf("tensor %q starts at byte %d, but the one before ends at %d",
				name, entry.Offsets[0], end)
		}
		tensors[name], err = entry.tensor(data)
		if err != nil {
			return nil, fmt.Errorf("tensor %q: %w", name, err)
		}
		end = entry.Offsets[1]
	}
	if end != data.Size() {
		return nil, fmt.Errorf("%d bytes follow the last tensor", data.Size()-end)
	}
	return tensors, nil
}

func readHeader(file *io.SectionReader) (header map[string]headerEntry, data *io.SectionReader, err error) {
	var prefix [8]byte
	if err := readAt(file, prefix[:], 0); err != nil {
		return nil, nil, err
	}
	size := binary.LittleEndian.Uint64(prefix[:])
	if size > maxIndexBytes {
		return nil, nil, fmt.Errorf("not a safetensors file: it claims a header of %d bytes, the limit is %d",
			size, maxIndexBytes)
	}
	start := 8 + int64(size)
	if start > file.Size() {
		return nil, nil, fmt.Errorf("the header ends at byte %d of %d: %w", start, file.Size(), errTruncated)
	}
	text := make([]byte, size)
	if err := readAt(file, text, 8); err != nil {
		return nil, nil, err
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(text, &fields); err != nil {
		return nil, nil, fmt.Errorf("bad header: %w", err)
	}
	delete(fields, metadataKey)
	header = make(map[string]headerEntry, len(fields))
	for name, field := range fields {
		var entry headerEntry
		if err := json.Unmarshal(field, &entry); err != nil {
			return nil, nil, fmt.Errorf("bad header: tensor %q: %w", name, err)
		}
		header[name] = entry
	}
	return header, io.NewSectionReader(file, start, file.Size()-start), nil
}

func (e headerEntry) tensor(data *io.SectionReader) (Tensor, error) {
	shape, elements, err := checkShape(e.Shape)
	if err != nil {
		return Tensor{}, err
	}
	from, to := e.Offsets[0], e.Offsets[1]
	size := elements * e.Type.size()
	switch {
	case e.Type.size() == 0:
		return Tensor{}, fmt.Errorf("unknown type %q", e.Type)
	case to != from+size:
		return Tensor{}, fmt.Errorf("shape %v of %s takes %d bytes, but it is given bytes %d to %d",
			shape, e.Type, size, from, to)
	case to > data.Size():
		return Tensor{}, fmt.Errorf("it ends at byte %d of %d: %w", to, data.Size(), errTruncated)
	}
	return Tensor{Shape: shape, Type: e.Type, data: io.NewSectionReader(data, from, to-from)}, nil
}
