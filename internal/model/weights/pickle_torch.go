package weights

import "fmt"

// This file stands in for the functions and classes of PyTorch that a pickle of tensors names.

var storageTypes = map[global]Type{
	"torch.FloatStorage":    Float32,
	"torch.HalfStorage":     Float16,
	"torch.BFloat16Storage": BFloat16,
	"torch.DoubleStorage":   "F64",
	"torch.LongStorage":     "I64",
	"torch.IntStorage":      "I32",
	"torch.ShortStorage":    "I16",
	"torch.CharStorage":     "I8",
	"torch.ByteStorage":     "U8",
	"torch.BoolStorage":     "BOOL",
}

const (
	orderedDict      global = "collections.OrderedDict"
	rebuildTensor    global = "torch._utils._rebuild_tensor"
	rebuildTensorV2  global = "torch._utils._rebuild_tensor_v2"
	rebuildParameter global = "torch._utils._rebuild_parameter"
)

// global returns the function or class of that name, if it is one that tensors are saved with.
func (u *unpickler) global(module, name string) global {
	g := global(u.name(module) + "." + u.name(name))
	isFunction := g == orderedDict || g == rebuildTensor || g == rebuildTensorV2 || g == rebuildParameter
	if !isFunction && storageTypes[g] == "" {
		u.fail(fmt.Errorf("the pickle asks for %.100q: only tensors are read, and no code is run", g))
	}
	return g
}

// reduce returns what calling function would.
func (u *unpickler) reduce(function global, args tuple) value {
	switch {
	case function == orderedDict && len(args) == 0:
		return dict{}
	case function == rebuildParameter && len(args) > 0:
		return args[0]
	case (function == rebuildTensor || function == rebuildTensorV2) && len(args) >= 4:
		return view{
			storage: as[*storage](u, args[0]),
			offset:  as[int64](u, args[1]),
			shape:   u.dims(args[2]),
			strides: u.dims(args[3]),
		}
	}
	u.fail(errMalformed)
	return nil
}

func (u *unpickler) dims(v value) []int64 {
	items := as[tuple](u, v)
	if len(items) > maxRank {
		u.fail(fmt.Errorf("a tensor has %d dimensions, the limit is %d", len(items), maxRank))
		return nil
	}
	dims := make([]int64, len(items))
	for i, item := range items {
		dims[i] = as[int64](u, item)
	}
	return dims
}

// storage resolves ("storage", type, key, device, elements), to which the
// legacy format adds None.
func (u *unpickler) storage(id tuple) *storage {
	if len(id) < 5 || len(id) > 5 && id[5] != nil {
		u.fail(errMalformed)
		return nil
	}
	key := u.name(id[2])
	s := &storage{typ: storageTypes[as[global](u, id[1])], elements: as[int64](u, id[4])}
	switch known := u.storages[key]; {
	case s.typ == "" || s.elements < 0 || s.elements > maxStorageElements:
		u.fail(errMalformed)
	case known == nil:
		u.storages[key] = s
	case *known != *s:
		u.fail(fmt.Errorf("storage %q is given two types or sizes", key))
	default:
		return known
	}
	return s
}
