//go:build e2e

package bench

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/api/v1alpha1/crds"
	"theseus.dev/theseus/test/apiserver"
	"theseus.dev/theseus/test/redistest"
)

var fleetSize = flag.Int("fleet", 1000, "how many clusters the largest fleet has")

const (
	clustersPerNamespace = 100
	// restTime takes in a reading of every cluster's Secrets, and three of its servers.
	restTime = 35 * time.Second
)

// fleet is the real operator, as a process of its own, on a real API server. Its kubelets and servers are simulated.
type fleet struct {
	b        *testing.B
	client   client.WithWatch
	operator *exec.Cmd
	metrics  string
	size     int
	// servers holds a *simulated for each cluster, by name.
	servers sync.Map
	changes int
}

func BenchmarkFleet(b *testing.B) {
	f := startFleet(b)
	f.growTo(10)
	inTen := f.timeToStart()
	f.growTo(*fleetSize / 10)
	small, _, _ := f.rest()
	f.growTo(*fleetSize)
	large, written, cores := f.rest()
	inAll := f.timeToStart()

	row(fmt.Sprintf("The operator's peak memory, %d settled clusters of 6", f.size), fmt.Sprintf("%.0f MiB", large), fmt.Sprint(f.size/10, " clusters"), fmt.Sprintf("%.0f MiB", small),
		fmt.Sprintf("%.1f times", large/small), "under 300 MiB", large < 300)
	row(fmt.Sprintf("Its API writes in %s, on %.2f cores", restTime, cores), strconv.Itoa(written), "", "", "", "none", written == 0)
	within("From a change of one of them to its first command", inAll, "10 clusters", inTen, 1.5)
	f.simulated(f.size - 1).hung.Store(true)
	await(b, "the hung server to be missed", 100*time.Millisecond, func() bool { return !isReady(f.get(f.size - 1)) })
	within("The same, while a server of another hangs", f.timeToStart(), "with none hung", inAll, 1.5)
}

func startFleet(b *testing.B) *fleet {
	program := buildTheseus(b)
	definitions, err := crds.All()
	must(b, err)
	env, scheme := apiserver.StartWith(b, definitions...), runtime.NewScheme()
	must(b, errors.Join(corev1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)))
	f := &fleet{b: b, metrics: net.JoinHostPort(redistest.NewNetwork(b).NextIP(), "8080")}
	f.client, err = client.NewWithWatch(env.Config, client.Options{Scheme: scheme})
	must(b, err)
	must(b, f.client.Create(b.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "theseus-system"}}))
	f.runKubelets()

	user, err := env.AddUser(envtest.User{Name: "operator", Groups: []string{"system:masters"}}, nil)
	must(b, err)
	kubeconfig, err := user.KubeConfig()
	path := filepath.Join(b.TempDir(), "kubeconfig")
	must(b, errors.Join(err, os.WriteFile(path, kubeconfig, 0o600)))
	f.operator = exec.CommandContext(b.Context(), program, "operator", "--agent-image=theseus", "--health-address=0", "--service-address=127.0.0.1:0", "--metrics-address="+f.metrics)
	f.operator.Env = append(os.Environ(), "KUBECONFIG="+path)
	must(b, f.operator.Start())
	b.Cleanup(func() { _ = f.operator.Wait() })
	return f
}

func keyOf(number int) client.ObjectKey {
	return client.ObjectKey{Namespace: fmt.Sprint("fleet-", number/clustersPerNamespace), Name: fmt.Sprint("c", number)}
}

func (f *fleet) get(number int) *v1alpha1.RedisCluster {
	c := &v1alpha1.RedisCluster{}
	must(f.b, f.client.Get(f.b.Context(), keyOf(number), c))
	return c
}

// growTo keeps a few clusters on their way at a time.
func (f *fleet) growTo(size int) {
	const onTheirWay = 10
	for next := f.size; f.size < size; {
		for ; next < min(size, f.size+onTheirWay); next++ {
			c := cache("redis:7.4.7", 3)
			if c.Namespace, c.Name = keyOf(next).Namespace, keyOf(next).Name; next%clustersPerNamespace == 0 {
				must(f.b, f.client.Create(f.b.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: c.Namespace}}))
			}
			must(f.b, f.client.Create(f.b.Context(), c))
		}
		await(f.b, "a cluster to be Ready", 100*time.Millisecond, func() bool { return isReady(f.get(f.size)) })
		f.size++
	}
}

// rest returns the peak of the operator's memory in MiB, its writes, and the cores that it kept busy.
func (f *fleet) rest() (memory float64, written int, cores float64) {
	time.Sleep(restTime / 7) // for its last events to be written
	const writesPattern, cpuPattern = `rest_client_requests_total\{.*method="(?:POST|PUT|PATCH|DELETE)"\}`, "process_cpu_seconds_total"
	writesBefore, cpuBefore := f.sum(writesPattern), f.sum(cpuPattern)
	for began := time.Now(); time.Since(began) < restTime; time.Sleep(time.Second) {
		memory = max(memory, mebibytes(statusOf(f.operator), "VmRSS"))
	}
	return memory, int(f.sum(writesPattern) - writesBefore), (f.sum(cpuPattern) - cpuBefore) / restTime.Seconds()
}

func (f *fleet) sum(series string) (sum float64) {
	response, err := http.Get("http://" + f.metrics + "/metrics")
	must(f.b, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(f.b, err)
	for _, match := range regexp.MustCompile(`(?m)^`+series+` (\S+)$`).FindAllSubmatch(text, -1) {
		value, err := strconv.ParseFloat(string(match[1]), 64)
		must(f.b, err)
		sum += value
	}
	if sum == 0 {
		f.b.Fatal("the operator has no series " + series)
	}
	return sum
}

// timeToStart is the median from a change of a setting to the first CONFIG SET that a server gets.
func (f *fleet) timeToStart() time.Duration {
	var times []time.Duration
	for i := range 27 {
		number := i % 9
		f.changes++
		c, servers := f.get(number), f.simulated(number)
		patch := client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec": {"config": {"timeout": %d}}}`, f.changes))
		before := servers.configured.Load()
		times = append(times, timed(func() {
			must(f.b, f.client.Patch(f.b.Context(), c, patch))
			await(f.b, "a CONFIG SET", time.Millisecond, func() bool { return servers.configured.Load() > before })
		}))
		await(f.b, "the change to end", 100*time.Millisecond, func() bool { return isReady(f.get(number)) })
	}
	return median(times)
}
