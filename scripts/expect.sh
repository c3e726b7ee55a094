# shellcheck shell=bash
# Sourced by the test scripts. They then work in a scratch folder, outside the checkout.

checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
scratch=$(mktemp -d)
trap 'chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
cd "$scratch" || exit

# Says what the rest of the arguments show, or ends the script if that command fails.
expect() {
  "${@:2}" || { echo "${0##*/}: FAILED: $1" >&2; tail -n 20 out err >&2; exit 1; }
  echo "${0##*/}: $1"
}

# Whether the command ends with status $1. Its output is left in `out` and `err`.
exits() {
  local status=0
  "${@:2}" >out 2>err || status=$?
  ((status == $1))
}

# Whether the JVM that the launcher $1 starts has the environment that the launcher was given.
# The names are ones that the launcher uses too. `_`, PWD and SHLVL belong to bash itself,
# and the launcher chooses Java's locale.
keeps_environment() {
  local given=("PATH=$PATH" "HOME=$HOME" home=1 lib=2 java=3 self=4 cache=5 'two=a b') pid
  [[ -z ${JAVA_HOME:-} ]] || given+=("JAVA_HOME=$JAVA_HOME")
  rm -f pipe && mkfifo pipe
  env -i "${given[@]}" "$1" diagnose - <pipe >/dev/null 2>&1 &
  pid=$!
  {
    while [[ -e /proc/$pid/exe && $(readlink "/proc/$pid/exe") != */java ]]; do sleep 0.05; done
    sleep 0.1
    tr '\0' '\n' <"/proc/$pid/environ" | grep -Ev '^(_|PWD|SHLVL|LC_ALL)=' | sort >out
  } 9>pipe
  wait "$pid" || true
  printf '%s\n' "${given[@]}" | sort | diff - out
}

# Whether the command's own classes come from a class cache.
starts_from_cache() {
  rm -f classes.log
  GRIDLOCK_JAVA_OPTIONS="${GRIDLOCK_JAVA_OPTIONS:-} -Xlog:class+load:file=classes.log" "$@" >out 2>err || true
  grep -q 'cli.Gridlock source: shared objects file' classes.log
}
