#!/usr/bin/env bash
# Runs every check, even after one has failed, so that one run shows all that is wrong.
set -uo pipefail
cd "$(dirname "$0")/.." || exit

# A cache shared with another clone would report that clone's paths, which no exclusion matches.
export GOLANGCI_LINT_CACHE=$PWD/.cache/golangci-lint

failed=0
check() {
  echo "$*"
  "$@" || failed=1
}

tool=(go run ./test/tools/cmd/tools run)

# gofmt succeeds even when it lists files.
unformatted=$(gofmt -l .) || failed=1
if [[ $unformatted ]]; then
  printf 'run gofmt -w on:\n%s\n' "$unformatted" >&2
  failed=1
fi

check go vet -tags e2e ./...
check "${tool[@]}" golangci-lint run --build-tags e2e ./...
check "${tool[@]}" shellcheck hack/*.sh .ci/run internal/engine/kubeadm/remote/scripts/*.sh test/lab/files/*.sh test/tools/cassandra/common/{bin/*,conf/*.sh}
check "${tool[@]}" actionlint -shellcheck "${tool[*]} shellcheck" -pyflakes= .github/workflows/*.yaml
check "${tool[@]}" helm lint --quiet --strict charts/theseus --set image.repository=theseus
check hack/generate.sh --check
exit "$failed"
