//go:build purego || !amd64

package vec

func fastestRow() rowKernels { return plainRow }
