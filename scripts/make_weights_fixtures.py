"""Write internal/weights/testdata: the same tensors in each format that plumb reads."""

import json
from collections import OrderedDict
from pathlib import Path

import torch
from safetensors.torch import save_file

OUT = Path(__file__).resolve().parent.parent / "internal/weights/testdata"


def tensors() -> dict[str, torch.Tensor]:
    """Views of one storage, each element type, and shapes at the edges."""
    base = torch.arange(24, dtype=torch.float32) / 4 - 2
    halves = torch.tensor([0.0, 1.0, -2.5, 0.333, 65504.0, 6e-8, -3e-5])
    state = OrderedDict(
        matrix=base.view(4, 6),
        tied=base.view(4, 6),
        rows=base.view(4, 6)[1:3],
        transposed=base.view(4, 6).T,
        permuted=base.view(2, 3, 4).permute(2, 0, 1)[1:],
        parameter=torch.nn.Parameter(base[:3] * 2),
        half=halves.half(),
        brain=halves.bfloat16(),
        scalar=torch.tensor(7.0),
        empty=torch.zeros(0, 3),
        positions=torch.arange(5).expand(1, 5),
    )
    vars(state)["_metadata"] = {"": {"version": 1}}  # as Module.state_dict sets it
    return state


def main() -> None:
    state = tensors()
    OUT.mkdir(exist_ok=True)
    save_file({k: v.detach().contiguous().clone() for k, v in state.items()}, OUT / "a.safetensors")
    torch.save(state, OUT / "zip.bin")
    torch.save(state, OUT / "zip-protocol4.bin", pickle_protocol=4)
    torch.save(state, OUT / "legacy.bin", _use_new_zipfile_serialization=False)
    expected = {
        name: {"shape": list(t.shape), "data": t.detach().float().flatten().tolist()} for name, t in state.items()
    }
    (OUT / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    main()
