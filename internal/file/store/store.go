// Package store is the container of every file that plumb saves: named
// sections of bytes under a kind and a version, closed by a checksum.
//
// The layout, with little-endian integers:
//
//	"plumb\x00" | layout byte | kind | version uint32 | sections... | CRC-32C uint32
//	section: name | size uint32 | bytes
//	kind, name: length byte | bytes
package store

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"os"

	"github.com/plumb/plumb/internal/file/atomicfile"
)

// MaxSize is the most bytes that a file may hold.
const MaxSize = 1 << 30

const (
	magic        = "plumb\x00"
	layout       = 1
	checksumSize = 4
	maxSections  = 1 << 12
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// The reasons for which a file is refused.
var (
	ErrForeign = errors.New("not a file saved by plumb")
	ErrDamaged = errors.New("file is damaged")
	ErrNewer   = errors.New("file is from a later version of plumb")
	ErrKind    = errors.New("wrong kind of file")
)

// A Format names what a file holds. Version is the one written, and the
// highest one read.
type Format struct {
	Kind    string
	Version uint32
}

// Write writes the sections to w as a file of this format.
func (f Format) Write(w io.Writer, sections ...Section) error {
	if err := f.check(sections); err != nil {
		return err
	}
	sum := crc32.New(castagnoli)
	body := bufio.NewWriter(io.MultiWriter(w, sum)) // keeps its first error for Flush
	head := appendName(append([]byte(magic), layout), f.Kind)
	_, _ = body.Write(binary.LittleEndian.AppendUint32(head, f.Version))
	for _, s := range sections {
		_, _ = body.Write(binary.LittleEndian.AppendUint32(appendName(nil, s.name), uint32(len(s.data))))
		_, _ = body.Write(s.data)
	}
	if err := body.Flush(); err != nil {
		return err
	}
	return binary.Write(w, binary.LittleEndian, sum.Sum32())
}

// check refuses what Read could not take back.
func (f Format) check(sections []Section) error {
	if len(f.Kind) > math.MaxUint8 || len(sections) > maxSections {
		return fmt.Errorf("cannot save %d sections under the kind %q", len(sections), f.Kind)
	}
	size := int64(len(magic) + 2 + len(f.Kind) + 4 + checksumSize)
	seen := make(map[string]bool, len(sections))
	for _, s := range sections {
		if s.err != nil {
			return fmt.Errorf("section %q: %w", s.name, s.err)
		}
		if len(s.name) > math.MaxUint8 || seen[s.name] {
			return fmt.Errorf("section name %q is too long or used twice", s.name)
		}
		seen[s.name] = true
		size += int64(1 + len(s.name) + 4 + len(s.data))
	}
	if size > MaxSize {
		return fmt.Errorf("%s of %d bytes is over the limit of %d", f.Kind, size, MaxSize)
	}
	return nil
}

func appendName(dst []byte, name string) []byte {
	return append(append(dst, byte(len(name))), name...)
}

// Save writes the file at path. A reader finds the old file or the new one,
// whenever the process stops.
func (f Format) Save(path string, sections ...Section) error {
	return atomicfile.Write(path, func(w io.Writer) error { return f.Write(w, sections...) })
}

// Read reads a file of this format, or of an earlier version of it.
func (f Format) Read(r io.Reader) (*File, error) {
	in := bufio.NewReader(r)
	if head, err := in.Peek(len(magic)); string(head) != magic {
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		return nil, ErrForeign
	}
	data, err := io.ReadAll(io.LimitReader(in, MaxSize+1))
	if err != nil {
		return nil, err
	}
	return f.Parse(data)
}

// Load reads the file at path. Its errors name the path.
func (f Format) Load(path string) (*File, error) {
	in, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	file, err := f.Read(in)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return file, nil
}

// Parse is Read for bytes in memory. The File refers to data.
func (f Format) Parse(data []byte) (*File, error) {
	file, err := parse(data)
	switch {
	case err != nil:
		return nil, err
	case file.Kind != f.Kind:
		return nil, fmt.Errorf("%w: it holds a %s, not a %s", ErrKind, file.Kind, f.Kind)
	case file.Version > f.Version:
		return nil, fmt.Errorf("%w: %s version %d, and this build reads up to %d", ErrNewer, f.Kind, file.Version,
			f.Version)
	}
	return file, nil
}

// KindOf returns the kind of the file at path, from its header alone.
func KindOf(path string) (string, error) {
	in, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer in.Close()
	head, err := io.ReadAll(io.LimitReader(in, int64(len(magic)+2+math.MaxUint8)))
	if err != nil {
		return "", err
	}
	if !bytes.HasPrefix(head, []byte(magic)) {
		return "", fmt.Errorf("%s: %w", path, ErrForeign)
	}
	c := cursor{rest: head[len(magic):]}
	c.take(1) // the layout
	kind := c.name()
	if c.short {
		return "", fmt.Errorf("%s: %w: it is cut short", path, ErrDamaged)
	}
	return kind, nil
}

func parse(data []byte) (*File, error) {
	switch {
	case !bytes.HasPrefix(data, []byte(magic)):
		return nil, ErrForeign
	case len(data) > MaxSize:
		return nil, fmt.Errorf("file is over the limit of %d bytes", MaxSize)
	case len(data) <= len(magic)+checksumSize:
		return nil, fmt.Errorf("%w: it is cut short", ErrDamaged)
	}
	body, sum := data[:len(data)-checksumSize], data[len(data)-checksumSize:]
	if crc32.Checksum(body, castagnoli) != binary.LittleEndian.Uint32(sum) {
		return nil, fmt.Errorf("%w: its checksum does not match, so it was changed or cut short", ErrDamaged)
	}
	if got := body[len(magic)]; got > layout {
		return nil, fmt.Errorf("%w: layout %d, and this build reads up to %d", ErrNewer, got, layout)
	}
	c := cursor{rest: body[len(magic)+1:]}
	file := &File{sections: map[string][]byte{}}
	file.Kind = c.name()
	file.Version = c.uint32()
	for len(c.rest) > 0 && len(file.sections) < maxSections {
		name := c.name()
		file.sections[name] = c.take(c.uint32())
	}
	if c.short || len(c.rest) > 0 {
		return nil, fmt.Errorf("%w: its sections do not add up to its size", ErrDamaged)
	}
	return file, nil
}

// A cursor reads fields in order. Past the end it sets short and gives zeros.
type cursor struct {
	rest  []byte
	short bool
}

func (c *cursor) take(n uint32) []byte {
	if uint64(n) > uint64(len(c.rest)) {
		c.rest, c.short = nil, true
		return nil
	}
	field := c.rest[:n:n]
	c.rest = c.rest[n:]
	return field
}

func (c *cursor) name() string {
	if size := c.take(1); !c.short {
		return string(c.take(uint32(size[0])))
	}
	return ""
}

func (c *cursor) uint32() uint32 {
	if field := c.take(4); !c.short {
		return binary.LittleEndian.Uint32(field)
	}
	return 0
}
