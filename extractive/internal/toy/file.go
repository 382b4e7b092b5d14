package toy

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
)

// Reseal returns a saved file with its checksum made right, so that a fuzzer's
// changes reach the code behind that check.
func Reseal(data []byte) []byte {
	if len(data) < crc32.Size {
		return data
	}
	body := slices.Clip(data[:len(data)-crc32.Size])
	return binary.LittleEndian.AppendUint32(body, crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli)))
}
