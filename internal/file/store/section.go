package store

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
)

// A Section is a named part of a file that is about to be written.
type Section struct {
	name string
	data []byte
	err  error // from encoding; reported by Write
}

// Bytes returns a section that holds data as it is.
func Bytes(name string, data []byte) Section {
	return Section{name: name, data: data}
}

// JSON returns a section that holds value as JSON.
func JSON(name string, value any) Section {
	data, err := json.Marshal(value)
	return Section{name: name, data: data, err: err}
}

// Floats returns a section that holds the exact bits of values.
func Floats(name string, values []float32) Section {
	data := make([]byte, 4*len(values))
	for i, v := range values {
		binary.LittleEndian.PutUint32(data[4*i:], math.Float32bits(v))
	}
	return Bytes(name, data)
}

// A File is a file that was read and whose checksum matched. A section that is
// missing or malformed is an error that wraps [ErrDamaged].
type File struct {
	Format   // as the file states it
	sections map[string][]byte
}

// Bytes returns a section's bytes, which the caller only reads.
func (f *File) Bytes(name string) ([]byte, error) {
	data, ok := f.sections[name]
	if !ok {
		return nil, fmt.Errorf("%w: it has no section %q", ErrDamaged, name)
	}
	return data, nil
}

// JSON decodes a section into the value that dst points to.
func (f *File) JSON(name string, dst any) error {
	data, err := f.Bytes(name)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, dst); err != nil {
		return fmt.Errorf("%w: section %q: %w", ErrDamaged, name, err)
	}
	return nil
}

// Floats returns a copy of a section's values, all of which are finite.
func (f *File) Floats(name string) ([]float32, error) {
	data, err := f.Bytes(name)
	if err != nil {
		return nil, err
	}
	if len(data)%4 != 0 {
		return nil, fmt.Errorf("%w: section %q has %d bytes, not a multiple of 4", ErrDamaged, name, len(data))
	}
	values := make([]float32, len(data)/4)
	for i := range values {
		v := math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
		if v-v != 0 {
			return nil, fmt.Errorf("%w: section %q holds %v", ErrDamaged, name, v)
		}
		values[i] = v
	}
	return values, nil
}

// FloatsInto fills dst from a section, which must hold len(dst) values.
func (f *File) FloatsInto(dst []float32, name string) error {
	values, err := f.Floats(name)
	if err != nil {
		return err
	}
	if len(values) != len(dst) {
		return fmt.Errorf("%w: section %q has %d values, want %d", ErrDamaged, name, len(values), len(dst))
	}
	copy(dst, values)
	return nil
}
