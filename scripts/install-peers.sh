#!/bin/sh
# Installs the Python packages that the scripts in this folder need, into an
# environment of their own.
#
#	scripts/install-peers.sh [DIR]
#	DIR/bin/python scripts/parity/parity.py --data DATA
#
# DIR is .cache/peers by default. With micromamba, mamba or conda on the PATH,
# Python and a CPU build of PyTorch come from conda-forge. Otherwise, or if PYTHON
# names an interpreter (3.11 or later), everything comes from pip, whose PyTorch
# for Linux brings several gigabytes of CUDA libraries. A second run only
# completes what is missing.
set -eu

scripts=$(cd "$(dirname "$0")" && pwd)
requirements=$scripts/requirements.txt
case ${1-} in
-*)
	echo "usage: $0 [DIR]" >&2
	exit 2
	;;
"") dir=$(dirname "$scripts")/.cache/peers ;;
/*) dir=$1 ;;
*) dir=$PWD/$1 ;;
esac

create_with_conda() {
	torch_version=$(sed -n 's/^torch==//p' "$requirements")
	"$1" create --yes --quiet --prefix "$dir" --override-channels --channel conda-forge \
		python=3.12 pip "pytorch-cpu=$torch_version"
}

create_with_venv() {
	python=${PYTHON:-python3}
	if ! "$python" -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
		echo "$0: needs micromamba, or Python 3.11 or later with its venv module (PYTHON names one)" >&2
		exit 1
	fi
	"$python" -m venv "$dir"
}

if [ ! -x "$dir/bin/pip" ]; then
	conda=$(command -v micromamba || command -v mamba || command -v conda || true)
	if [ -n "$conda" ] && [ -z "${PYTHON-}" ]; then
		create_with_conda "$conda"
	else
		create_with_venv
	fi
fi

"$dir/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile --requirement "$requirements"
"$dir/bin/python" -c 'import ctranslate2, sacrebleu, torch, transformers'
echo "Run the scripts with $dir/bin/python"
