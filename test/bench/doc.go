// Package bench holds the benchmarks that `make bench` runs. They need the build tag e2e.
package bench
