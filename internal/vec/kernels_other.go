//go:build purego || !amd64

package vec

func fastest() kernels { return plain }
