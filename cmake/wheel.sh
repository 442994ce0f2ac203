#!/usr/bin/env bash
# wheel.sh OUT: builds the wheel with conda-forge's compiler, libraries and glibc, and checks its platform tag.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
out=$1
work=$root/build-wheel
# That of RHEL 8, and the oldest that CUDA 13 and PyTorch's wheels run on.
glibc=2.28
platform=manylinux_${glibc/./_}_$(uname -m)
conda_platform=linux-$(uname -m | sed s/x86_64/64/)

if ! command -v micromamba > /dev/null; then
    echo "The portable wheel's compiler comes from conda-forge: install micromamba." >&2
    echo "For this machine alone, 'pip install .' needs none." >&2
    exit 2
fi
[[ -x $work/tools/bin/auditwheel ]] || micromamba create -y -q -p "$work/tools" -c conda-forge \
    "gxx_$conda_platform=12" "sysroot_$conda_platform=$glibc" cli11 elfutils fmt=9 liblzma-devel libsqlite nlohmann_json xxhash zlib \
    zstd pkg-config python=3.12 pip scikit-build-core auditwheel patchelf >&2

# It would hide glibc's.
rm -f "$work/tools/include/iconv.h"
# conda-forge lacks protozero, and the system's other headers must stay out of sight.
mkdir -p "$work/include"
ln -sfn /usr/include/protozero "$work/include/protozero"

set +u
eval "$(micromamba shell activate --shell bash --prefix "$work/tools")"
set -u
export NVCC_PREPEND_FLAGS="-ccbin $CXX"
# The project's own options decide how it is compiled, as in every other build.
unset CFLAGS CPPFLAGS CMAKE_ARGS
# This compiler sees an overflow in fmt that is not there.
export CXXFLAGS="-Wno-array-bounds -Wno-stringop-overflow"

rm -rf "$work/untagged"
pip wheel --no-index --no-build-isolation --no-deps --verbose --wheel-dir "$work/untagged" \
    --config-settings build-dir="$work/build" --config-settings cmake.define.protozero_headers="$work/include" "$root" >&2
if [[ -f $work/build/without-measuring.txt ]]; then
    cat "$work/build/without-measuring.txt" >&2
    echo "A wheel must hold the tracer, so none was made." >&2
    exit 2
fi

# It refuses a tag that any symbol or library belies.
rm -f "$out"/pinscope-*.whl
auditwheel repair --plat "$platform" --only-plat --wheel-dir "$out" "$work"/untagged/*.whl >&2
ls "$out"/pinscope-*.whl
