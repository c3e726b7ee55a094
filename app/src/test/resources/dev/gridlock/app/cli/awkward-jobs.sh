# The scripts of CaptureTransparencyTest, with an empty line between them. `await FILE` waits for a file.

# Arguments in no encoding, descriptors, input, limits, ignored signals and a name with an equals sign.
cat >lr=0.1 <<'END'
printf '<%s>\n' "$@"
cat - "$1" /dev/fd/7
ls /proc/self/fd
grep -E '^(SigIgn|SigBlk|Umask)' /proc/self/status
cat /proc/self/limits /proc/self/oom_score_adj
stat -L -c %F /dev/fd/{0,1,2}
exit 143
END
sed -i '1i #!/bin/bash' lr=0.1 && chmod +x lr=0.1
ulimit -Sn 2000; umask 027; trap '' HUP PIPE
echo input | $RUN ./lr=0.1 <(echo substituted) résumé $'\xff\n' '' '*' --json -- @file 7<<<seven
echo $?

# The environment, apart from the settings that capture documents.
env -i PATH="$PATH" XDG_CACHE_HOME="$XDG_CACHE_HOME" home=1 java=2 lib=3 'odd.name=a b' PS1='> ' IFS=: OPTIND=4 \
  SHELLOPTS=errexit:nounset LC_ALL=POSIX bytes=$'\xfe' 'BASH_FUNC_f%%=() { :; }' $RUN env |
  grep -aEv '^(GRIDLOCK_|NCCL_|TORCH|LD_PRELOAD|ASAN_OPTIONS|PYTHONPATH)' | sort

# One pipe keeps the order of both outputs, and a slow reader gets all before what the script says next.
{ $RUN sh -c 'for i in 1 2 3; do echo out$i; echo err$i >&2; done; seq 30000; echo last' 2>&1; echo after; } |
  { sleep 1; cat; } | sed '/^last$/,/^after$/{/^last$\|^after$/!d}' | cksum

# A reader that leaves ends the job, and its parent sees a signal and not an exit status.
perl -e 'system @ARGV; open F, ">status"; print F $?' $RUN yes | head -n 1

# An exit status that only looks like a signal.
perl -e 'system @ARGV; print $?' $RUN sh -c 'exit 130'

# Work in the background outlives the command, and can still print.
{ $RUN sh -c '(until [ -e go ]; do sleep 0.02; done; echo late; echo late >&2 && echo done >done) & echo early'; echo $? >go; } \
  2> >(cat >/dev/null) | cat

# A signal arrives once, whether it is sent to the command or to its group.
set -m
$RUN perl -e '$| = 1; $SIG{$_} = sub { print "@_\n"; open F, ">got-@_" } for qw(INT USR1 USR2); $SIG{TERM} = sub { exit 9 };
  open F, ">ready"; sleep 1 while 1' &
await ready; sleep 0.3
kill -USR1 $!; await got-USR1; sleep 0.3
kill -INT -- -$!; await got-INT; sleep 0.5
kill -USR2 $!; await got-USR2; sleep 0.3
kill -TERM $!; wait $!; echo $?

# A terminal stays one.
cat >../inner <<'END'
$RUN bash -c 'read -r line; for fd in 0 1 2; do [ -t $fd ] && echo "$fd is a terminal"; done >&5 5>&1; [ -t 1 ] && echo "$line" >&5' 5>terminal
END
echo typed | script -qec 'bash ../inner' /dev/null >/dev/null

# No input at all.
$RUN sh -c 'ls /proc/$$/fd; :' <&-
