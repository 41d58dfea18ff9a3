# Needs Go, make and micromamba; the lab also needs root on Debian or Ubuntu. Everything else is
# pinned in test/tools/catalog.go and tools/, and installed on first use under $THESEUS_CACHE
# (by default ~/.cache/theseus).

ifeq ($(shell command -v go),)
$(error Go is missing: install it and put it on PATH)
endif

# Nothing ships with cgo, and one setting for all targets lets them share Go's build cache.
export CGO_ENABLED := 0

# Helm and krew take only semantic versions, so a clone without tags gets one too.
UNTAGGED = v0.0.0-$(or $(addprefix g,$(shell git describe --always --dirty --exclude '*' 2>/dev/null)),dev)
VERSION ?= $(or $(shell git describe --tags --match 'v[0-9]*' --dirty 2>/dev/null),$(UNTAGGED))
RUN ?= .

# For `make dist`: see docs/install.md.
DIST ?= dist
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
IMAGE_REPOSITORY ?= localhost/theseus
DOWNLOAD_URL ?=

# make would expand a $ in the regular expression, so the shell gets it through the environment.
export E2E_RUN := $(value RUN)
unexport RUN

TOOLS := go run ./test/tools/cmd/tools

.DEFAULT_GOAL := help
.PHONY: help tools build test race generate lint e2e bench demo voyage lab-up lab-down image dist bin/lab

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  %-10s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

tools: ## Install every pinned tool now, not on first use
	@$(TOOLS) install

build: ## Build bin/theseus
	go build -ldflags '-X theseus.dev/theseus/internal/version.Version=$(VERSION)' -o bin/theseus ./cmd/theseus

test: ## Run every test that needs no root
	@$(TOOLS) install redis cassandra jolokia kube-apiserver etcd helm tofu weed
	go test -count=1 ./...

race: ## Run the product's tests under the race detector; needs a C compiler
	@$(TOOLS) install redis kube-apiserver etcd tofu weed
	CGO_ENABLED=1 go test -race -count=1 -timeout 1h ./internal/... ./test/redistest

generate: ## Regenerate the deep copies, the CRDs and the references
	hack/generate.sh

lint: ## Run the linters, and check that generated files are current
	hack/lint.sh

e2e: bin/lab ## Run the end-to-end tests in the lab; RUN=regexp picks some
	@$(TOOLS) install cassandra weed redis-server
	@if grep -ohE '^func Test(Kubernetes|BackupKubernetes|Voyage|LabHost|LabMirror)\w*' test/*/*_test.go | cut -c6- | grep -qE "$${E2E_RUN%%/*}"; then bin/lab prepare; fi
	bin/lab run -- go test -v -count=1 -p 1 -timeout 3h -tags e2e -run "$$E2E_RUN" ./test/lab ./test/e2e ./test/cassandratest ./test/sim/cassandramodel ./test/fdbtest ./test/sim/fdbmodel

# The lab takes a share of the cores even at rest, so it is started only for the rows that need it.
BENCH := go test -run '^$$' -benchtime 1x -timeout 1h -tags e2e ./test/bench -rows '$(CURDIR)/bin/bench.rows'
bench: bin/lab ## Print the table of benchmarks; its last rows need the lab
	@$(TOOLS) install redis weed kube-apiserver etcd
	@rm -f bin/bench.rows
	$(BENCH) -bench . -skip Lab
	bin/lab run -- $(BENCH) -bench Lab

demo: bin/lab ## Grow and update a Redis cluster under load, in the lab
	bin/lab run -- go run ./test/demo

voyage: bin/lab ## Replace every machine under a Redis cluster that is under load, in the lab
	bin/lab prepare
	bin/lab run -- go run ./test/demo -voyage -picture '$(PICTURE)'

lab-up: bin/lab ## Start a lab with Theseus installed, to work in by hand
	bin/lab up

lab-down: bin/lab ## Remove the lab
	bin/lab down

image: ## Build the operator's image for amd64 and arm64, and push it as IMAGE=registry/name:tag
	$(if $(IMAGE),,$(error name the image: make image IMAGE=registry/name:tag))
	go run ./hack/image/cmd/push -version '$(VERSION)' '$(IMAGE)'

dist: ## Build a release's files into dist/; PLATFORMS=linux/amd64 builds fewer
	$(if $(filter dist,$(DIST)),rm -rf dist)
	go run ./hack/dist -out '$(DIST)' -version '$(VERSION)' -repository '$(IMAGE_REPOSITORY)' -url '$(DOWNLOAD_URL)' $(PLATFORMS)

# Built and not `go run`, which would not pass a signal on. The lab's network has no way out, so
# modules are fetched beforehand.
bin/lab:
	@go mod download
	@go build -o $@ ./test/lab/cmd/lab
