#!/usr/bin/env bash
# Regenerates the deep copies, the CRDs and the chart's copy of the CRDs.
# With --check it changes nothing, and fails if a file is out of date.
set -euo pipefail
cd "$(dirname "$0")/.."

api=api/v1alpha1
fresh=$(mktemp -d)
trap 'rm -rf "$fresh"' EXIT

go run ./test/tools/cmd/tools run controller-gen paths=./api/... \
  object "output:object:dir=$fresh" \
  crd:generateEmbeddedObjectMeta=true "output:crd:dir=$fresh/crds"

deepcopy=zz_generated.deepcopy.go
# The next program imports the API, which does not compile until a new kind has its deep copy.
[[ ${1:-} == --check ]] || cp "$fresh/$deepcopy" "$api"
go run ./hack/crds "$fresh"/crds/*.yaml

# Not the chart's crds/ folder: Helm never upgrades what is there.
folders=("$api/crds" charts/theseus/crds-source)

if [[ ${1:-} == --check ]]; then
  trap 'echo "generated files are out of date: run make generate" >&2' ERR
  diff -u "$api/$deepcopy" "$fresh/$deepcopy"
  for folder in "${folders[@]}"; do
    diff -ru --exclude='*.go' "$folder" "$fresh/crds"
  done
  exit
fi

for folder in "${folders[@]}"; do
  mkdir -p "$folder"
  rm -f "$folder"/*.yaml
  cp "$fresh"/crds/*.yaml "$folder"
done
