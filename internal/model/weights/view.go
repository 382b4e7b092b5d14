package weights

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
)

// maxStorageElements keeps a storage's size in bytes far from overflow.
const maxStorageElements = 1 << 40

// A storage is a flat array in a PyTorch file. Tensors may share one.
type storage struct {
	typ      Type
	elements int64
	data     *io.SectionReader
}

func (s *storage) bytes() int64 { return s.elements * s.typ.size() }

// A view is a tensor whose element (i, j, ...) is at
// offset + i*strides[0] + j*strides[1] + ... in its storage.
type view struct {
	storage        *storage
	offset         int64
	shape, strides []int64
}

func (v view) tensor() (Tensor, error) {
	shape, elements, err := checkShape(v.shape)
	if err != nil {
		return Tensor{}, err
	}
	s := v.storage
	if s.data == nil {
		return Tensor{}, errors.New("its storage is not in the file")
	}
	t := Tensor{Shape: shape, Type: s.typ}
	if elements == 0 {
		return t, nil
	}
	span, ok := v.span()
	if !ok || elements > s.elements {
		return Tensor{}, fmt.Errorf("shape %v with strides %v from %d does not fit a storage of %d elements",
			v.shape, v.strides, v.offset, s.elements)
	}
	size := s.typ.size()
	section := io.NewSectionReader(s.data, v.offset*size, span*size)
	switch {
	case v.contiguous():
		t.data = section
	case max(span, elements)*size > maxBufferedBytes:
		return Tensor{}, fmt.Errorf("it is not contiguous and spans more than %d bytes", maxBufferedBytes)
	default:
		t.data = v.inRowMajorOrder(section, elements)
	}
	return t, nil
}

// inRowMajorOrder returns the elements of a view that is not contiguous, given the
// section of its storage that it spans. They are gathered when they are first read.
func (v view) inRowMajorOrder(section *io.SectionReader, elements int64) lazyBytes {
	size := v.storage.typ.size()
	return sync.OnceValues(func() ([]byte, error) {
		src := make([]byte, section.Size())
		if err := readAt(section, src, 0); err != nil {
			return nil, err
		}
		return gather(make([]byte, 0, elements*size), src, v.shape, v.strides, size), nil
	})
}

// span returns how many elements lie from the view's first to its last, and
// whether all are in the storage. The view is not empty.
func (v view) span() (n int64, ok bool) {
	if v.offset < 0 || v.offset >= v.storage.elements || len(v.strides) != len(v.shape) {
		return 0, false
	}
	room := v.storage.elements - v.offset
	n = 1
	for i, stride := range v.strides {
		steps := v.shape[i] - 1
		if stride < 0 || steps > 0 && stride > (room-n)/steps {
			return 0, false
		}
		n += steps * stride
	}
	return n, true
}

func (v view) contiguous() bool {
	want := int64(1)
	for i, size := range slices.Backward(v.shape) {
		if size > 1 && v.strides[i] != want {
			return false
		}
		want *= size
	}
	return true
}

// gather appends the elements of a view of src, each of size bytes, in row-major order.
func gather(dst, src []byte, shape, strides []int64, size int64) []byte {
	if len(shape) == 0 {
		return append(dst, src[:size]...)
	}
	for i := range shape[0] {
		dst = gather(dst, src[i*strides[0]*size:], shape[1:], strides[1:], size)
	}
	return dst
}

// lazyBytes is content that is computed when it is first read.
type lazyBytes func() ([]byte, error)

func (l lazyBytes) ReadAt(p []byte, offset int64) (int, error) {
	data, err := l()
	if err != nil {
		return 0, err
	}
	return bytes.NewReader(data).ReadAt(p, offset)
}
