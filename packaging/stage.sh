# shellcheck shell=bash
# Sourced by ./package and ./check-gpu, from the checkout's root: lays out an installation.

source scripts/jdk.sh
need_jdk
need_maven
[[ $(uname -s) == Linux ]] || fail "can only be packaged on Linux."
for tool in unzip xz; do
  command -v "$tool" >/dev/null || fail "needs $tool to build packages."
done
umask 022
version=$(./gridlock --version)
version=${version#* }
built=$PWD/target/launcher

maven() {
  mvn -B -Dquick "$@" >target/package.log 2>&1 </dev/null ||
    { grep -m 15 '^\[ERROR\]' target/package.log >&2; fail "the build failed; see target/package.log"; }
}

# The rows of libraries.tsv that match the jar $1, without their first column.
describe() {
  local jars row
  while IFS=$'\t' read -r jars row; do
    # shellcheck disable=SC2053 # It is a pattern.
    [[ ${1##*/} != $jars ]] || echo "$row"
  done <packaging/libraries.tsv
}

# Large jars go in uncompressed, since xz then packs them far better.
stage_jar() {
  (($(stat -c %s "$1") > 1500000)) || [[ ${1##*/} == xz-* ]] || { cp "$1" "$lib"; return; }
  unzip -qo "$1" -d "$lib/content"
  # With a sealed package in its class cache, the packaged JVM does not start.
  [[ ${1##*/} != xz-* ]] || sed -i '/^Sealed:/d' "$lib/content/META-INF/MANIFEST.MF"
  # Nine tenths of JCuda's native code is a PTX compiler, and Gridlock leaves that to the driver.
  rm -f "$lib"/content/lib/libJNv*.so
  # zstd-jni comes with its native code for 18 platforms.
  find "$lib/content" -name 'libzstd-jni-*' ! -path "*/linux/$(uname -m | sed 's/x86_64/amd64/')/*" -delete
  "$JAVA_HOME/bin/jar" -J-XX:TieredStopAtLevel=1 -c0Mf "$lib/${1##*/}" -C "$lib/content" .
  rm -rf "$lib/content"
}

stage_jars() {
  local jar rows
  for jar in "$built"/*.jar; do
    rows=$(describe "$jar")
    [[ -n $rows || ${jar##*/} == gridlock* ]] || fail "add ${jar##*/} to packaging/libraries.tsv."
    [[ $kind == headless && $rows == workbench* ]] || stage_jar "$jar"
  done
}

stage_runtime() {
  local options=(--add-modules "$(paste -sd, packaging/headless-modules)")
  [[ $kind == headless ]] || options+=(--module-path "$built/javafx" --add-modules javafx.controls)
  "$JAVA_HOME/bin/jlink" "${options[@]}" --strip-java-debug-attributes --no-header-files --no-man-pages \
    --exclude-resources '/javafx.graphics/*.so' --output "$home/runtime"
  if [[ $kind != headless ]]; then
    # Left inside their module, JavaFX would unpack its libraries into each user's home.
    local graphics=("$built"/javafx/javafx-graphics-*-linux*.jar)
    "$JAVA_HOME/bin/jar" -tf "${graphics[0]}" | grep '\.so$' |
      (cd "$home/runtime/lib" && xargs "$JAVA_HOME/bin/jar" -xf "${graphics[0]}")
  fi
  # The JDK's own class cache, which the worker processes of `run` start from.
  "$java" -Xshare:dump >/dev/null
}

stage_licences() {
  local folder=$home/licences jar name text
  mkdir "$folder"
  # Many jars name their licence and do not carry it. This one is a collection of the standard texts.
  [[ -d target/licences ]] || maven -N dependency:unpack -Dartifact=org.codehaus.mojo:license-maven-plugin:2.7.0 \
    -DoutputDirectory=target/licences '-Dmdep.unpack.includes=META-INF/licenses/**'
  for text in apache_v2:Apache-2.0 bsd_2:BSD-2-Clause epl_only_v2:EPL-2.0 lgpl_v2_1:LGPL-2.1 mit:MIT; do
    sed 's/.*[$]{.*/Copyright (c) the holders that README.md names for each library/' \
      "target/licences/META-INF/licenses/${text%:*}"/license.txt* >"$folder/${text#*:}.txt"
  done
  for jar in "$lib"/*.jar; do
    name=$(basename "$jar" .jar)
    unzip -qjn "$jar" '*LICENSE*' '*NOTICE*' '*/OFL.txt' -d "$folder/$name" 2>/dev/null || true
  done
  find "$folder" -type d -empty -delete
  local classpath="GPL-2.0 with the Classpath Exception | Oracle and contributors"
  {
    printf '%s\n' "# Third-party licences" "" \
      "The standard texts are in this folder, and what a jar carries itself is in a folder of its name." \
      "The texts for the Java runtime are in \`../runtime/legal\`." "" \
      "| Name | Licence | Copyright | Source |" "|---|---|---|---|" \
      "| OpenJDK | $classpath | https://github.com/openjdk/jdk25u |"
    [[ $kind == headless ]] || echo "| OpenJFX | $classpath | https://github.com/openjdk/jfx |"
    for jar in "$lib"/*.jar; do describe "$jar"; done | cut -f 2- | sort -u | sed 's/\t/ | /g; s/.*/| & |/'
  } >"$folder/README.md"
}

# Lays out the kind $1, `headless` or `full`, in the folder $2.
stage() {
  local kind=$1 home=$2 lib=$2/lib java=$2/runtime/bin/java javafx=()
  rm -rf "$home"
  mkdir -p "$lib" "$home/completion"
  cp -r packaging/gridlock README.md docs samples "$home"
  cp scripts/{jvm,capture}.sh "$lib"
  stage_jars
  stage_runtime
  stage_licences
  choose_options demo
  "${gridlock_jvm[@]}" dev.gridlock.app.cli.Completion "$home/completion"
  { warm_up_commands && { [[ $kind == headless ]] || warm_up_workbench; }; } >target/package.log 2>&1 ||
    fail "the packaged Gridlock does not run; see target/package.log"
  chmod -R u+w,a+rX,go-w "$home"
}

# Packs the folder $1 as the file $2.
pack() {
  tar -C "${1%/*}" --owner=0 --group=0 --sort=name -I 'xz -2 -T0' -cf "$2.part" "${1##*/}"
  mv "$2.part" "$2"
}
