//go:build !linux

package vec

func reserve(int) (memory []byte, release func([]byte)) { return nil, nil }
