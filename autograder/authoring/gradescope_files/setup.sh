#!/usr/bin/env bash
# Installs the grader from the files in ROOT/source into ROOT/venv.
set -euo pipefail

root=/autograder
case "$#:${1-}" in
    0:) ;;
    2:--root) root=$2 ;;
    1:--root=*) root=${1#--root=} ;;
    *) echo "Usage: setup.sh [--root DIR]" >&2; exit 2 ;;
esac
if [ ! -f "$root/source/assignment.json" ]; then
    echo "There is no unpacked zip in $root/source. Unpack it there, or name its parent with --root DIR." >&2
    exit 2
fi
cd -- "$root"
root=$PWD
wanted=$(cat source/python-version.txt)  # the Python that proved the tests
umask 022

make_venv() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11, 0, "final"))' >/dev/null 2>&1 &&
        "$1" -m venv --clear "$root/venv" >/dev/null 2>&1
}

use_a_python_here() {
    for python in "python$wanted" python3 python3.{11..19} python; do
        make_venv "$python" && return
    done
    return 1
}

fetch_a_python() {
    echo "There is no Python 3.11 or later with venv here. Fetching $wanted with uv."
    if ! command -v uv >/dev/null; then
        if ! python3 -m pip --version >/dev/null 2>&1; then
            apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install -y python3-pip || return
        fi
        python3 -m pip install --upgrade --only-binary :all: --target "$root/uv" uv || return
        PATH=$root/uv/bin:$PATH
    fi
    UV_PYTHON_INSTALL_DIR=$root/python uv venv --no-project --python "$wanted" "$root/uv-venv" &&
        make_venv "$root/uv-venv/bin/python" && rm -r "$root/uv-venv"
}

if ! use_a_python_here && ! fetch_a_python; then
    echo "Python $wanted could not be installed. Choose a base image that has Python 3.11 or later." >&2
    exit 1
fi

install() { venv/bin/python -m pip install --no-cache-dir "$@" ./source; }
if ! install --only-binary :all: --constraint source/constraints.txt; then
    echo "The versions in constraints.txt are not all to be had here. Installing the newest that fit." >&2
    install
fi
venv/bin/python -P -c 'import autograder.backends.gradescope_run, autograder.rpc.student_main'
echo "The grader is installed, on $(venv/bin/python --version)."
