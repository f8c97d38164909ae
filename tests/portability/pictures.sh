# shellcheck shell=bash
# The pictures that every compiler and driver must agree on.

# draw_pictures EXAMPLES FOLDER COMMAND...: one for each main variant of the kernels. COMMAND runs
# octavo, and the two paths are as it sees them.
draw_pictures() {
  local examples=$1 folder=$2
  local draw=("${@:3}" render --size 240x135)
  "${draw[@]}" "$examples/pavilion.obj" -o "$folder/lit.png" --samples 4
  "${draw[@]}" "$examples/pavilion.obj" -o "$folder/streamed.png" --samples 1 --device-memory 4M
  "${draw[@]}" "$examples/room.json" -o "$folder/path.png" --samples 4
}

# expect_same_pictures NAME RIGHT_FOLDER FOLDER. Division may round differently from driver to
# driver, which moves a few samples.
expect_same_pictures() {
  local picture differing
  for picture in lit streamed path; do
    differing=$(compare -metric AE -fuzz 2% "$2/$picture.png" "$3/$picture.png" null: 2>&1 || true)
    echo "$1: $picture: ${differing%% *} pixels differ"
    [[ ${differing%% *} =~ ^[0-9]+$ ]] && ((${differing%% *} <= 32)) || return 1
  done
}

# with_conda_driver PREFIX COMMAND...: runs COMMAND with that environment's driver alone.
with_conda_driver() {
  OCL_ICD_VENDORS=$1/etc/OpenCL/vendors PATH=$1/bin:$PATH "${@:2}"
}
