package weights

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"
)

// torch.save writes a pickle in which each tensor is a view of a storage, and
// keeps the storages' bytes outside it: as entries of a zip archive since
// PyTorch 1.6, and one after another at the end of the file before that.

func parseTorch(file *io.SectionReader) (map[string]Tensor, error) {
	parse := parseLegacy
	if hasPrefix(file, "PK") {
		parse = parseZip
	}
	state, err := parse(file)
	if err != nil {
		return nil, err
	}
	tensors := map[string]Tensor{}
	var total int64
	for name, entry := range state {
		v, isTensor := entry.(view)
		if !isTensor {
			continue
		}
		t, err := v.tensor()
		if err != nil {
			return nil, fmt.Errorf("tensor %q: %w", name, err)
		}
		tensors[name] = t
		total += int64(t.Len()) * t.Type.size()
	}
	if total/maxSharing > file.Size() {
		return nil, fmt.Errorf("its tensors overlap to make %d bytes, over %d times the size of the file",
			total, maxSharing)
	}
	if len(tensors) == 0 {
		return nil, errors.New("holds no tensor at its top level: want a model's state_dict")
	}
	return tensors, nil
}

// newUnpickler reads from the start of r, as far as a pickle may reach.
func newUnpickler(r *io.SectionReader) *unpickler {
	head := make([]byte, min(r.Size(), maxIndexBytes))
	err := readAt(r, head, 0)
	return &unpickler{input: string(head), storages: map[string]*storage{}, err: err}
}

func parseZip(file *io.SectionReader) (dict, error) {
	archive, err := openArchive(file)
	if err != nil {
		return nil, err
	}
	if order, err := archive.entry("byteorder"); err == nil && !hasPrefix(order, "little") {
		return nil, errBigEndian
	}
	pickle, err := archive.entry("data.pkl")
	if err != nil {
		return nil, err
	}
	u := newUnpickler(pickle)
	state := as[dict](u, u.load())
	if u.err != nil {
		return nil, u.err
	}
	for key, s := range u.storages {
		s.data, err = archive.entry("data/" + key)
		if err != nil {
			return nil, err
		}
		if s.data.Size() != s.bytes() {
			return nil, fmt.Errorf("storage %q has %d bytes, but claims %d elements of %s",
				key, s.data.Size(), s.elements, s.typ)
		}
	}
	return state, nil
}

var errBigEndian = errors.New("saved on a big-endian machine: convert it to safetensors")

// An archive gives the entries of a zip file in place, named without their top folder.
type archive struct {
	file    *io.SectionReader
	entries map[string]*zip.File
}

func openArchive(file *io.SectionReader) (archive, error) {
	r, err := zip.NewReader(file, file.Size())
	if err != nil {
		return archive{}, fmt.Errorf("the archive is truncated or damaged: %w", err)
	}
	a := archive{file, map[string]*zip.File{}}
	for _, f := range r.File {
		_, name, _ := strings.Cut(f.Name, "/")
		a.entries[name] = f
	}
	return a, nil
}

func (a archive) entry(name string) (*io.SectionReader, error) {
	f := a.entries[name]
	if f == nil {
		return nil, fmt.Errorf("the archive lacks %q", name)
	}
	if f.Method != zip.Store {
		return nil, fmt.Errorf("entry %q is compressed, which torch.save never does", name)
	}
	offset, err := f.DataOffset()
	if err != nil {
		return nil, fmt.Errorf("entry %q: %w", name, err)
	}
	if offset < 0 || offset > a.file.Size() || f.UncompressedSize64 > uint64(a.file.Size()-offset) {
		return nil, fmt.Errorf("entry %q: %w", name, errTruncated)
	}
	return io.NewSectionReader(a.file, offset, int64(f.UncompressedSize64)), nil
}

// legacyMagic is the first pickle of the older format: an integer too long for an int64, as its bytes.
const legacyMagic = "\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19"

// parseLegacy reads five pickles (a magic number, a version, the machine, the
// data and the storages' keys) and then each storage after its length.
func parseLegacy(file *io.SectionReader) (dict, error) {
	u := newUnpickler(file)
	loaded := len(u.input)
	magic, _ := u.load().(string)
	if magic != legacyMagic {
		return nil, errors.New("not a file written by torch.save, or truncated")
	}
	u.load() // the version
	machine := as[dict](u, u.load())
	state := as[dict](u, u.load())
	keys := as[*list](u, u.load())
	if u.err != nil {
		return nil, u.err
	}
	if machine["little_endian"] == int64(0) {
		return nil, errBigEndian
	}
	offset := int64(loaded - len(u.input)) // where the pickles end
	for _, item := range keys.items {
		key := u.name(item)
		s := u.storages[key]
		if s == nil || u.err != nil {
			return nil, errMalformed
		}
		var length [8]byte
		if err := readAt(file, length[:], offset); err != nil {
			return nil, err
		}
		if n := int64(binary.LittleEndian.Uint64(length[:])); n != s.elements {
			return nil, fmt.Errorf("storage %q has %d elements, but claims %d", key, n, s.elements)
		}
		offset += int64(len(length))
		s.data = io.NewSectionReader(file, offset, s.bytes())
		offset += s.bytes()
		if offset > file.Size() {
			return nil, fmt.Errorf("storage %q ends at byte %d of %d: %w", key, offset, file.Size(), errTruncated)
		}
	}
	return state, nil
}
