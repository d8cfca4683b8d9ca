#!/usr/bin/env bash
# Submit with: sbatch sweep.sbatch EXPERIMENT.toml DIR
# This script is untested on a cluster. Check the limits, and which --mpi your site has (srun --mpi=list).
#SBATCH --job-name=spillway
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=16
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=02:00:00
set -euo pipefail

# A timed run pins its own threads, so its rank needs the whole node, and --mem=0 asks for all of its memory.
# Submitting again resumes.
srun --mpi=pmix --cpu-bind=none spillway sweep "$1" --out "$2"
