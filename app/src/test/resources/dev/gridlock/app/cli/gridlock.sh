# shellcheck shell=bash disable=SC2034
# The launcher, on the classes of the tests. Takes the checkout, the JDK and the class path first.

prepare() {
  local home=$1 lib=/nonexistent java=$2/bin/java javafx=() classes=$3
  # shellcheck source=scripts/jvm.sh
  source "$home/scripts/jvm.sh"
  # The class path must be in place before the launcher tries whether Java starts.
  eval "original_$(declare -f choose_options)"
  choose_options() {
    original_choose_options "$1"
    gridlock_jvm+=(-XX:TieredStopAtLevel=1 -cp "$classes")
  }
  prepare_jvm "$4"
}

prepare "$@"
launch "${@:4}"
