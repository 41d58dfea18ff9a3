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

check() {
  diff -ru "$2" "$1" || { echo "$2 is out of date: run make generate" >&2; exit 1; }
}

update() {
  rm -rf "$2"
  mkdir -p "$(dirname "$2")"
  cp -R "$1" "$2"
}

action=update
[[ ${1:-} != --check ]] || action=check
"$action" "$fresh/zz_generated.deepcopy.go" "$api/zz_generated.deepcopy.go"
"$action" "$fresh/crds" "$api/crds"
# Not the chart's crds/ folder: Helm never upgrades what is there.
"$action" "$fresh/crds" charts/theseus/crds-source
