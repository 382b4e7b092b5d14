package weights

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
)

// A pickle is a program for a stack machine. This machine builds plain data
// only: it has no way to call anything, and stands in for the few functions
// that a dictionary of tensors names (see pickle_torch.go).

// A value is nil, an int64, a string, a tuple, a *list, a dict, a global, a
// *storage or a view.
type value any

type (
	tuple  []value
	list   struct{ items []value }
	dict   map[string]value
	global string // "module.name"
)

// maxOperations bounds a pickle's time and memory. A tensor takes about 30.
const maxOperations = 2 << 20

// The opcodes that Python writes for such data under protocols 2 to 5.
const (
	opMark            = '('
	opEmptyTuple      = ')'
	opStop            = '.'
	opBinFloat        = 'G'
	opBinInt          = 'J'
	opBinInt1         = 'K'
	opBinInt2         = 'M'
	opNone            = 'N'
	opBinPersID       = 'Q'
	opReduce          = 'R'
	opBinString       = 'T'
	opShortBinString  = 'U'
	opBinUnicode      = 'X'
	opEmptyList       = ']'
	opAppend          = 'a'
	opBuild           = 'b'
	opGlobal          = 'c'
	opAppends         = 'e'
	opBinGet          = 'h'
	opLongBinGet      = 'j'
	opBinPut          = 'q'
	opLongBinPut      = 'r'
	opSetItem         = 's'
	opTuple           = 't'
	opSetItems        = 'u'
	opEmptyDict       = '}'
	opProto           = 0x80
	opTuple1          = 0x85
	opTuple2          = 0x86
	opTuple3          = 0x87
	opNewTrue         = 0x88
	opNewFalse        = 0x89
	opLong1           = 0x8a
	opShortBinUnicode = 0x8c
	opStackGlobal     = 0x93
	opMemoize         = 0x94
	opFrame           = 0x95
)

// An unpickler keeps its first error; after it, reads and pops give zero values.
type unpickler struct {
	input    string // what is left to read
	stack    []value
	marks    []int
	memo     map[uint32]value
	storages map[string]*storage
	err      error
}

// load runs the next pickle of the input.
func (u *unpickler) load() value {
	u.stack = nil
	u.marks = nil
	u.memo = map[uint32]value{}
	for range maxOperations {
		op := byte(u.uint(1))
		if op == opStop || u.err != nil {
			return u.pop()
		}
		u.step(op)
	}
	u.fail(fmt.Errorf("the pickle has more than %d operations", maxOperations))
	return nil
}

func (u *unpickler) step(op byte) {
	switch op {
	case opProto:
		u.read(1)
	case opFrame:
		u.read(8)
	case opMark:
		u.marks = append(u.marks, len(u.stack))
	case opBinPut:
		u.memo[u.uint(1)] = u.top()
	case opLongBinPut:
		u.memo[u.uint(4)] = u.top()
	case opMemoize:
		u.memo[uint32(len(u.memo))] = u.top()
	case opBuild: // sets attributes, such as a state dictionary's _metadata
		u.pop()
	case opAppend:
		u.append(u.popN(1))
	case opAppends:
		u.append(u.popMark())
	case opSetItem:
		u.setItems(u.popN(2))
	case opSetItems:
		u.setItems(u.popMark())
	default:
		v := u.produce(op)
		u.stack = append(u.stack, v)
	}
}

// produce runs an operation that pushes one value.
func (u *unpickler) produce(op byte) value {
	switch op {
	case opNone:
		return nil
	case opNewFalse:
		return int64(0)
	case opNewTrue:
		return int64(1)
	case opBinInt1:
		return int64(u.uint(1))
	case opBinInt2:
		return int64(u.uint(2))
	case opBinInt:
		return int64(int32(u.uint(4)))
	case opLong1:
		return decodeLong(u.readCounted(1))
	case opBinFloat: // no tensor depends on one
		u.read(8)
		return nil
	case opShortBinString, opShortBinUnicode:
		return u.readCounted(1)
	case opBinString, opBinUnicode:
		return u.readCounted(4)
	case opEmptyTuple:
		return tuple{}
	case opTuple1, opTuple2, opTuple3:
		return u.popN(int(op-opTuple1) + 1)
	case opTuple:
		return u.popMark()
	case opEmptyList:
		return &list{}
	case opEmptyDict:
		return dict{}
	case opBinGet:
		return u.memo[u.uint(1)]
	case opLongBinGet:
		return u.memo[u.uint(4)]
	case opGlobal:
		module := u.line()
		name := u.line()
		return u.global(module, name)
	case opStackGlobal:
		name := as[string](u, u.pop())
		module := as[string](u, u.pop())
		return u.global(module, name)
	case opReduce:
		args := as[tuple](u, u.pop())
		function := as[global](u, u.pop())
		return u.reduce(function, args)
	case opBinPersID:
		return u.storage(as[tuple](u, u.pop()))
	}
	u.fail(fmt.Errorf("pickle opcode %#02x has no place in a dictionary of tensors", op))
	return nil
}

// decodeLong reads a little-endian two's complement integer. One too long for
// an int64 is returned as its bytes.
func decodeLong(b string) value {
	if len(b) > 8 {
		return b
	}
	var buf [8]byte
	copy(buf[8-len(b):], b)
	return int64(binary.LittleEndian.Uint64(buf[:])) >> (64 - 8*len(b))
}

func (u *unpickler) fail(err error) {
	if u.err == nil {
		u.err = err
	}
}

var errMalformed = errors.New("the pickle is malformed, or is not a dictionary of tensors")

// as returns v as a T, and fails the unpickler if it is none.
func as[T any](u *unpickler, v value) T {
	t, ok := v.(T)
	if !ok {
		u.fail(errMalformed)
	}
	return t
}

func (u *unpickler) read(n uint32) string {
	if int64(n) > int64(len(u.input)) {
		u.fail(errTruncated)
		return ""
	}
	s := u.input[:n]
	u.input = u.input[n:]
	return s
}

// readCounted reads a length of so many bytes, and then that much.
func (u *unpickler) readCounted(lengthSize uint32) string { return u.read(u.uint(lengthSize)) }

// uint reads a little-endian integer of at most 4 bytes.
func (u *unpickler) uint(size uint32) uint32 {
	var buf [4]byte
	copy(buf[:], u.read(size))
	return binary.LittleEndian.Uint32(buf[:])
}

func (u *unpickler) line() string {
	line, rest, ok := strings.Cut(u.input, "\n")
	if !ok {
		u.fail(errTruncated)
	}
	u.input = rest
	return line
}

func (u *unpickler) top() value {
	if len(u.stack) == 0 {
		u.fail(errMalformed)
		return nil
	}
	return u.stack[len(u.stack)-1]
}

func (u *unpickler) pop() value {
	v := u.top()
	u.stack = u.stack[:max(len(u.stack)-1, 0)]
	return v
}

func (u *unpickler) popN(n int) tuple {
	if n < 0 || n > len(u.stack) {
		u.fail(errMalformed)
		return nil
	}
	rest := len(u.stack) - n
	items := append(tuple{}, u.stack[rest:]...)
	u.stack = u.stack[:rest]
	return items
}

// popMark pops all that was pushed since the last mark, and that mark.
func (u *unpickler) popMark() tuple {
	if len(u.marks) == 0 {
		u.fail(errMalformed)
		return nil
	}
	mark := u.marks[len(u.marks)-1]
	u.marks = u.marks[:len(u.marks)-1]
	return u.popN(len(u.stack) - mark)
}

func (u *unpickler) append(items tuple) {
	if l := as[*list](u, u.top()); l != nil {
		l.items = append(l.items, items...)
	}
}

func (u *unpickler) setItems(pairs tuple) {
	d := as[dict](u, u.top())
	for ; len(pairs) >= 2 && u.err == nil; pairs = pairs[2:] {
		d[u.name(pairs[0])] = pairs[1]
	}
}

// name returns v as a key or an identifier. Its length is bounded, since a pickle can
// use one string in every operation, and each use hashes it.
func (u *unpickler) name(v value) string {
	const maxName = 1024
	s := as[string](u, v)
	if len(s) > maxName {
		u.fail(fmt.Errorf("the pickle has a name of %d bytes, the limit is %d", len(s), maxName))
	}
	return s
}
