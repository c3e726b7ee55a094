# shellcheck shell=bash
# How Gridlock's JVM is started, in a checkout and in the packages alike.
#
# `gridlock capture` hands its environment and its ignored signals on to the user's job. So the
# launchers set no trap, no shell option and no variable, except inside a function or a subshell.
#
# The caller sets `java`, `home` (with the samples), `lib` (with the jars and their class caches)
# and the array `javafx` (options that find JavaFX, if the runtime lacks it).
# shellcheck disable=SC2154

fail() {
  printf 'gridlock: %s\n' "$@" >&2
  exit 2
}

# Fills the array `gridlock_jvm` with the JVM and its options for the command $1.
choose_options() {
  [[ $lib != *:* ]] || fail "cannot run from $home: Java takes the colon in that path for a separator."
  # A class cache only loads with compressed pointers, which the JVM gives up near 30 GB of heap. And it
  # would hold machine code for the CPU that made it, which crashes on an older one.
  gridlock_jvm=("$java" -XX:+UseSerialGC -XX:MaxRAMPercentage=70 -XX:ErgoHeapSizeLimit=29g -XX:-UsePerfData
    -XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching --enable-native-access=ALL-UNNAMED
    -Xlog:disable '-Xlog:all=error,aot*=off,cds*=off:stderr' -Djava.awt.headless=true
    "-Dgridlock.home=$home" -cp "$lib/gridlock.jar")
  # Left alone, the compiler inlines an interpreter's or a reader's loop into one huge method, and
  # compiles that again at every new phase. On few cores, this takes longer than the work.
  case $1 in
    # What a simulation keeps, it keeps to the end, so the collector moves it once, on all cores. A
    # larger young generation would only hold more garbage.
    simulate | sweep | shrink | traffic)
      gridlock_jvm+=(-XX:-UseSerialGC -XX:+UseParallelGC -XX:MaxTenuringThreshold=0 -Xmn128m
        -XX:+UseTransparentHugePages -XX:InlineSmallCode=500 -XX:FreqInlineSize=50
        -XX:MaxInlineLevel=6 -XX:LoopOptsCount=5 -XX:LoopUnrollLimit=0)
      ;;
    diagnose)
      gridlock_jvm+=(-XX:MaxTenuringThreshold=1 -XX:+UseTransparentHugePages
        -XX:InlineSmallCode=1000 -XX:FreqInlineSize=100)
      ;;
    # It is over before the optimising compiler pays off.
    check) gridlock_jvm+=(-XX:TieredStopAtLevel=1) ;;
    open) gridlock_jvm+=("${javafx[@]}" --enable-native-access=javafx.graphics) ;;
  esac
}

# Fills `gridlock_jvm` with all that goes before the user's arguments, of which $1 is the first.
prepare_jvm() {
  local cache=$lib/classes.aot own
  [[ $1 == open ]] && cache=$lib/workbench.aot
  choose_options "$1"
  [[ -r $cache ]] && gridlock_jvm+=("-XX:AOTCache=$cache")
  # shellcheck disable=SC2206 # The user's options are meant to be split.
  own=(${GRIDLOCK_JAVA_OPTIONS:-})
  gridlock_jvm+=("${own[@]}" dev.gridlock.app.cli.Gridlock)
}

# The JVM would silently run stale classes from a cache whose jars were rebuilt, so a `lib` is only
# ever replaced as a whole. A cache gets its name last, since others may be starting meanwhile.
record_cache() {
  "${gridlock_jvm[@]}" "-XX:AOTCacheOutput=$lib/$1.part" "${@:2}" </dev/null && mv "$lib/$1.part" "$lib/$1.aot"
}

warm_up_commands() {
  choose_options demo
  record_cache classes dev.gridlock.app.cli.WarmUp
}

# The workbench has a cache of its own, made by drawing a sample unseen.
warm_up_workbench() {
  choose_options open
  record_cache workbench dev.gridlock.app.cli.Gridlock open "$home/samples/cudecomp.grid" --grid 512x2 \
    --gpus-per-node 3 --size 1920x1080 --png "$lib/warm-up.png" && rm "$lib/warm-up.png"
}
