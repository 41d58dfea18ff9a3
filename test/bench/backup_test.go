//go:build e2e

package bench

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/backup"
	"theseus.dev/theseus/test/redistest"
	"theseus.dev/theseus/test/s3test"
)

// BenchmarkUploaderMemory has the real program copy a real server's data to a real S3 server, at two sizes.
func BenchmarkUploaderMemory(b *testing.B) {
	const valueSize = 10_000
	program := buildTheseus(b)
	bucket := s3test.Start(b, s3test.Loopback)
	bucket.Setenv(b)
	cluster := redistest.NewCluster(b, redistest.Release(b, "redis-8.8"), 1, 0).Converge()
	load, node := cluster.Fill(0), cluster.Nodes["cache-0"]

	filled := 0
	var peaks []float64
	var sizes []string
	for _, size := range []int{100e6, 1e9} {
		if err := load.Fill(b.Context(), (size-filled)/valueSize, valueSize); err != nil {
			b.Fatal(err)
		}
		filled = size
		folder := strconv.Itoa(size)
		order, _ := json.Marshal(backup.Order{
			Task: backup.Copy, Engine: "redis", URL: bucket.URL(folder + "/" + backup.NewID(time.Now(), "bench")), Host: node.Address(), Leader: node.Address(),
		})
		cmd := exec.Command(program, "worker", "--secrets", node.SecretDir)
		cmd.Env = append(os.Environ(), backup.EnvOrder+"="+string(order), agent.EnvPodIP+"="+node.IP)
		if err := os.WriteFile(filepath.Join(node.SecretDir, agent.ControlPasswordFile), []byte(redistest.ControlPassword), 0o600); err != nil {
			b.Fatal(err)
		}
		peaks = append(peaks, peakMebibytes(b, cmd))
		sizes = append(sizes, fmt.Sprintf("%d MB", stored(b, bucket, folder+"/")/1e6))
	}
	row("The uploader's peak memory, at "+sizes[1], fmt.Sprintf("%.0f MiB", peaks[1]), "at "+sizes[0], fmt.Sprintf("%.0f MiB", peaks[0]),
		fmt.Sprintf("%.2f times", peaks[1]/peaks[0]), "within 1.2 times", peaks[1] <= 1.2*peaks[0])
}

// peakMebibytes asks the kernel while the program runs. What wait reports would include this process's own peak.
func peakMebibytes(b *testing.B, cmd *exec.Cmd) (peak float64) {
	b.Helper()
	var output strings.Builder
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	for now := 1.0; now > 0; time.Sleep(5 * time.Millisecond) {
		now = mebibytes(statusOf(cmd), "VmHWM")
		peak = max(peak, now)
	}
	if err := cmd.Wait(); err != nil {
		b.Fatalf("%v: %s", err, &output)
	}
	return peak
}

func stored(b *testing.B, bucket *s3test.Server, prefix string) (bytes int64) {
	b.Helper()
	for _, key := range bucket.Keys(b, prefix) {
		attributes, err := bucket.Bucket.Attributes(b.Context(), key)
		if err != nil {
			b.Fatal(err)
		}
		bytes += attributes.Size
	}
	return bytes
}
