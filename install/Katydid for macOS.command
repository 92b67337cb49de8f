#!/bin/sh
# Sets up a private Python for Katydid, without administrator rights, and installs the Grasshopper components.
# Usage: double-click it, or give install, check or uninstall. Further options go to `katydid install`.
set -eu
download=$(cd "$(dirname "$0")/.." && pwd)
home=${KATYDID_HOME:-$HOME/.katydid}
private=$home/private
python=$private/engine/bin/python
is_current="import sys; sys.exit(sys.version_info.minor < 14)"
unset PYTHONHOME PYTHONPATH

fail() {
  echo "$1" >&2
  exit 1
}

katydid() {
  "$python" -P -m katydid_server "$@"
}

install() {
  [ -f "$download/pyproject.toml" ] || fail "The rest of Katydid is not beside this script. Unzip the whole download, and start it from there."
  (umask 077 && mkdir -p "$private")
  uv=$(command -v uv) || uv=$private/uv/uv
  if [ ! -x "$uv" ]; then
    echo "Fetching uv, which sets up Python..."
    curl -LsSf https://astral.sh/uv/install.sh | env UV_UNMANAGED_INSTALL="$private/uv" sh
    [ -x "$uv" ] || fail "uv could not be downloaded. Check the internet connection, and try again."
  fi
  export UV_PYTHON_INSTALL_DIR="$private/python" UV_CACHE_DIR="${UV_CACHE_DIR:-$private/cache}"
  export UV_PYTHON_PREFERENCE="${UV_PYTHON_PREFERENCE:-only-managed}" UV_SYSTEM_CERTS=1
  "$python" -c "$is_current" 2>/dev/null ||
    "$uv" venv --clear --no-project --python "${UV_PYTHON:-3.14}" "$private/engine" ||
    fail "Python could not be set up. Check the internet connection, and try again."
  echo "Installing Katydid's engine..."
  (cd "$download" && "$uv" pip install --python "$python" --reinstall-package katydid ".[dowhy]") ||
    fail "The engine could not be installed. Check the internet connection and the free disk space, and try again."
  katydid install "$@"
  katydid doctor
}

action=${1:-}
[ $# -eq 0 ] || shift
if [ -z "$action" ] && [ -x "$python" ]; then
  printf "Katydid is installed. Type install, check or uninstall, and press Return: "
  read -r action || fail "Nothing was chosen."
fi
case ${action:-install} in
  install) install "$@" ;;
  check)
    [ -x "$python" ] || fail "Katydid is not installed. Double-click this script to install it."
    katydid doctor
    ;;
  uninstall)
    [ ! -x "$python" ] || katydid uninstall || fail "Nothing more was removed. Install again, and then uninstall."
    rm -rf "$private"
    rmdir "$home" 2>/dev/null || true
    echo "Removed Katydid's private Python."
    ;;
  *) fail "There is no choice '$action'. Start again, and type install, check or uninstall." ;;
esac
