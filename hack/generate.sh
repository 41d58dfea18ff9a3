#!/usr/bin/env bash
# Regenerates the deep copies, the CRDs, the chart's copy of the CRDs, the operator's copy of the chart, and docs/reference.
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

# What a KubernetesCluster installs. Without Helm's label, so that Helm does not take it for a release of its own.
rendered=internal/engine/kubeadm/remote/generated/theseus.yaml
go run ./test/tools/cmd/tools run helm template theseus charts/theseus --namespace theseus-system \
  --set crds.create=false,image.repository=IMAGE,image.tag=TAG |
  sed -e '1s/.*/# Generated from the chart by hack\/generate.sh. DO NOT EDIT./' -e '/^# Source: /d' -e '/helm.sh\/chart: /d' \
    -e 's/managed-by: Helm/managed-by: theseus/' >"$fresh/theseus.yaml"

# Not the chart's crds/ folder: Helm never upgrades what is there.
folders=("$api/crds" charts/theseus/crds-source)

if [[ ${1:-} == --check ]]; then
  trap 'echo "generated files are out of date: run make generate" >&2' ERR
  diff -u "$api/$deepcopy" "$fresh/$deepcopy"
  diff -u "$rendered" "$fresh/theseus.yaml"
  for folder in "${folders[@]}"; do
    diff -ru --exclude='*.go' "$folder" "$fresh/crds"
  done
  go run ./hack/reference "$fresh/reference"
  diff -ru docs/reference "$fresh/reference"
  exit
fi

for folder in "${folders[@]}"; do
  mkdir -p "$folder"
  rm -f "$folder"/*.yaml
  cp "$fresh"/crds/*.yaml "$folder"
done
cp "$fresh/theseus.yaml" "$rendered"

# Last, since it reads the CRDs that the API embeds.
go run ./hack/reference docs/reference
