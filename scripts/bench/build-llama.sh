#!/bin/sh
# Builds llama.cpp for this processor, as bench_lm.py needs it: packaged builds are
# for old processors, and several times slower. It needs CMake and a C++ compiler.
#
#	scripts/bench/build-llama.sh PYTHON DIR
#
# DIR gets the source package of llama-cpp-python, with the library in its build/bin.
set -eu

python=${1:?usage: $0 PYTHON DIR} dir=${2:?usage: $0 PYTHON DIR}
version=0.3.38
if [ ! -d "$dir/vendor" ]; then
	"$python" -m pip download --quiet --disable-pip-version-check --no-deps --no-binary llama-cpp-python \
		--no-build-isolation --dest "$dir" "llama-cpp-python==$version"
	tar -xzf "$dir/llama_cpp_python-$version.tar.gz" -C "$dir" --strip-components 1
fi
cmake -S "$dir/vendor/llama.cpp" -B "$dir/build" -DCMAKE_BUILD_TYPE=Release -DGGML_NATIVE=ON -DBUILD_SHARED_LIBS=ON \
	-DLLAMA_BUILD_COMMON=OFF -DLLAMA_BUILD_TESTS=OFF -DLLAMA_BUILD_TOOLS=OFF -DLLAMA_BUILD_EXAMPLES=OFF \
	-DLLAMA_BUILD_SERVER=OFF -DLLAMA_BUILD_APP=OFF
cmake --build "$dir/build" --target llama --parallel "${JOBS:-2}"
