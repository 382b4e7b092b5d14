//go:build purego || !(amd64 || arm64)

package vec

func fastestRow() rowKernels { return plainRow }
