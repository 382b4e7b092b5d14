package vec

import "golang.org/x/sys/unix"

// reserve maps zeroed memory, or returns nil.
func reserve(size int) (memory []byte, release func([]byte)) {
	const flags = unix.MAP_PRIVATE | unix.MAP_ANON | unix.MAP_NORESERVE
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, flags)
	if err != nil {
		return nil, nil
	}
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // only a hint
	return memory, func(memory []byte) { _ = unix.Munmap(memory) }
}
