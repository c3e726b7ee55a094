# shellcheck shell=bash disable=SC2034
# The launcher, on the classes of the tests. Takes the checkout, the JDK and the class path first.

prepare() {
  local home=$1 lib=/nonexistent java=$2/bin/java javafx=()
  # shellcheck source=scripts/jvm.sh
  source "$home/scripts/jvm.sh"
  prepare_jvm "$4"
  gridlock_jvm=("${gridlock_jvm[@]:0:${#gridlock_jvm[@]}-1}" -XX:TieredStopAtLevel=1 -cp "$3" "${gridlock_jvm[-1]}")
}

prepare "$@"
launch "${@:4}"
