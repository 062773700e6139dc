#!/usr/bin/env bash
# Runs one shard of a campaign in each task of a Slurm job array.
#
# usage: sbatch --array=1-N fuzz.sbatch N FOLDER [OPTION...]
# Task I runs `shakedown fuzz OPTION...` on shard I/N, in FOLDER/shard-I. A task that is requeued or
# submitted again goes on where it stopped. SHAKEDOWN names the program, if it is not on PATH.
#
#SBATCH --job-name=shakedown
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:TERM@30
set -euo pipefail

if (($# < 2)) || [[ -z ${SLURM_ARRAY_TASK_ID-} ]]; then
    echo 'usage: sbatch --array=1-N fuzz.sbatch N FOLDER [OPTION...]' >&2
    exit 2
fi

exec "${SHAKEDOWN:-shakedown}" fuzz --resume --shard "$SLURM_ARRAY_TASK_ID/$1" \
    --out "$2/shard-$SLURM_ARRAY_TASK_ID" --jobs "${SLURM_CPUS_PER_TASK:-1}" "${@:3}"
