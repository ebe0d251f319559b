#!/usr/bin/env bash
# Follows the Windows commands of docs/systems.md under Wine, with the checker's tests. Arguments go to pytest alone.
# It needs micromamba, and Debian's wine, wine64 and gcc-mingw-w64-x86-64-win32.
set -euo pipefail
cd "$(dirname "$0")/../.."
home=$PWD/.venv-wine
export WINEPREFIX=$home/prefix WINEDEBUG=-all
unset PYTHONDONTWRITEBYTECODE

for program in micromamba wine x86_64-w64-mingw32-gcc; do
    command -v "$program" >/dev/null || { echo "$program is not installed. See the top of $0." >&2; exit 2; }
done

# Windows's Python does not start under Wine with a terminal or a file as its input or output.
windows() { wine "$@" </dev/null 2>&1 | cat; }

if [ ! -e "$home/venv/pyvenv.cfg" ]; then
    mkdir -p "$home"
    micromamba create --quiet --yes --prefix "$home/python" --platform win-64 -c conda-forge python=3.11
    windows winecfg -v win10
    windows reg add 'HKCU\Software\Wine\DllOverrides' /v ucrtbase /d native,builtin /f
    x86_64-w64-mingw32-gcc -shared tools/wine/bcryptprimitives.c -ladvapi32 \
        -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
    windows "$home/python/python.exe" -m venv .venv-wine/venv
fi
scripts=$home/venv/Scripts
windows "$scripts/python.exe" -m pip install --quiet -c constraints.txt -e ".[test]"

if [ $# = 0 ]; then
    rm -rf "$home/demo"
    windows "$scripts/pokergrade.exe" demo .venv-wine/demo
    set -- tests/checker tests/rpc tests/sandbox tests/grading/test_audit_hook.py
fi
windows "$scripts/pytest.exe" -n auto --dist loadfile "$@"
