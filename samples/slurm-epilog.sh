#!/usr/bin/env bash
# Diagnoses a Slurm job from its own batch script, and acts on the answer. It needs jq.
#
#   srun python train.py
#   exec slurm-epilog.sh $?
set -u
status=$1

job=$(scontrol show job "$SLURM_JOB_ID")
mapfile -t logs < <(sed -n 's/^ *Std\(Out\|Err\)=\(..*\)/\2/p' <<<"$job" | sort -u)
report=${logs[0]}.json

# Statuses 1 and 3 are verdicts. 2 means that Gridlock could not answer.
gridlock diagnose "${logs[@]}" --exit-status "$status" --json >"$report"
[[ $? == 2 ]] && exit "$status"

scontrol update JobId="$SLURM_JOB_ID" Comment="$(jq -r .summary "$report")"
case $(jq -r .next.action "$report") in
  retry)
    ((${SLURM_RESTART_COUNT:-0} < 3)) && scontrol requeue "$SLURM_JOB_ID"
    ;;
  drain-host)
    echo "Submit again with --exclude=$(jq -r '.next.hosts | join(",")' "$report")"
    ;;
esac
exit "$status"
