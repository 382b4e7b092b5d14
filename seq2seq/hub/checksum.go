package hub

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
)

const etagRule = "a mirror must send as ETag or X-Linked-Etag the file's SHA-256, SHA-1, MD5 or Git object name"

// A checksum runs each hash that a file's ETag could be, to judge by its length.
// The hub names a large file by SHA-256 and a small one as Git does; mirrors use
// the others too.
type checksum []hash.Hash

func newChecksum(file remoteFile) checksum {
	switch hex.DecodedLen(len(file.checksum)) {
	case sha256.Size:
		return checksum{sha256.New()}
	case md5.Size:
		return checksum{md5.New()}
	}
	git := sha1.New()
	fmt.Fprintf(git, "blob %d\x00", file.size)
	return checksum{git, sha1.New()}
}

func (c checksum) Write(data []byte) (int, error) {
	for _, h := range c {
		h.Write(data)
	}
	return len(data), nil
}

func (c checksum) values() (values []string) {
	for _, h := range c {
		values = append(values, hex.EncodeToString(h.Sum(nil)))
	}
	return values
}
