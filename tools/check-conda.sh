#!/usr/bin/env bash
# Build every environment in envs/ and run every rule in it. Needs conda 24.7.1 or later on PATH:
#   ./run tools/check-conda.sh [FOLDER]
set -euo pipefail
folder=${1:-$(mktemp -d)/work}
[[ -d $folder ]] || galcal init "$folder"
cd "$folder"
cat >networks.yaml <<'STUDY'
simulator: {kind: builtin, resolution: low}
snapshots: [0, 1, 2]
parameters: {vhotdisk: [200, 500], alpha_cool: [0.4, 1.5]}
datasets:
  k_lf: {file: driver2012_lf_k}
  halpha_dndz: {file: pozzetti2016_halpha_dndz, flux_limit: 2e-16}
surveys: {Euclid: {flux_limit: 2e-16, z_range: [1, 2]}}
method: {runs: 30, waves: false, emulator: {recipe: residual, members: 2, epochs: 30}}
validation: {repeats: 1, runs: 12}
STUDY
sed -e 's/^method:.*/method: {kind: optimise, optimiser: ei, runs: 6}/' networks.yaml >ei.yaml
snakemake all validation learning_curves --cores all --config study=networks.yaml --sdm conda
snakemake --cores all --config study=ei.yaml --sdm conda
snakemake --cores all --config study=examples/schechter/study.yaml batch=8 --sdm conda
echo "Every rule ran in its environment."
