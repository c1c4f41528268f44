#!/bin/bash
# run.sh cpu|sim|npu CHIP. It builds in the current folder.
set -e
source /usr/local/Ascend/ascend-toolkit/set_env.sh
cmake -S "$(dirname "$0")" -B "build-$1" -DRUN_MODE="$1" -DSOC_VERSION="$2"
cmake --build "build-$1"
"build-$1/main"
