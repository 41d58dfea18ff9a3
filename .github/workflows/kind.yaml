# The lab's database images are look-alikes. This runs the portable cases on the official ones.
name: kind

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  e2e:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        engine: [Redis, Cassandra]
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: ./.github/actions/setup
      - run: make dist PLATFORMS=linux/amd64
      - uses: helm/kind-action@v1
        with: {cluster_name: kind, config: .github/kind.yaml}

      - name: Route to pods and Services, as the tests' clients need
        run: |
          kubectl wait nodes --all --for condition=Ready --timeout 5m
          address='{.status.addresses[?(@.type=="InternalIP")].address}'
          kubectl get nodes -o jsonpath="{range .items[*]}route add {.spec.podCIDR} via $address{'\n'}{end}" | sudo ip -batch -
          sudo ip route add 10.96.0.0/16 via "$(kubectl get node kind-control-plane -o jsonpath="$address")"

      - name: Install from the release's files
        run: |
          kind load image-archive dist/theseus-image_*_amd64.tar
          kubectl apply --server-side -f dist/install.yaml
          kubectl -n theseus-system rollout status deployment/theseus --timeout 5m
          sudo tar -xzf dist/theseus_*_linux_amd64.tar.gz -C /usr/local/bin theseus

      - name: Test
        run: E2E_KUBECONFIG=$HOME/.kube/config go test -v -count=1 -parallel 2 -timeout 90m -tags e2e -run '^Test${{ matrix.engine }}' ./test/e2e
        env: {CGO_ENABLED: "0"}
