package lab

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// patience bounds every wait. It is generous because the host may be very busy.
const patience = 5 * time.Minute

// Command returns a command that runs on the lab's network, from where it reaches machines,
// pods and Services but not the internet. Its KUBECONFIG is the lab's, and its PATH has kubectl,
// helm and theseus.
func (l *Lab) Command(ctx context.Context, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "nsenter", append([]string{"--net=" + l.hub(), "--"}, argv...)...)
	cmd.Env = append(withoutClusterSettings(os.Environ()),
		"KUBECONFIG="+l.Kubeconfig(),
		"KUBECACHEDIR="+l.path("kubectl"),
		"HELM_CACHE_HOME="+l.path("helm"),
		"HELM_CONFIG_HOME="+l.path("helm"),
		"HELM_DATA_HOME="+l.path("helm"),
		"PATH="+l.path("bin")+":"+os.Getenv("PATH"),
		"THESEUS_CACHE="+l.cache,
		"NO_PROXY=*", "no_proxy=*",
	)
	return cmd
}

// withoutClusterSettings drops what could point kubectl or helm at the user's own cluster.
func withoutClusterSettings(env []string) []string {
	var kept []string
	for _, v := range env {
		if !strings.HasPrefix(v, "HELM_") && !strings.HasPrefix(v, "KUBERNETES_") {
			kept = append(kept, v)
		}
	}
	return kept
}

// Kubectl runs kubectl against the lab and returns its standard output.
func (l *Lab) Kubectl(ctx context.Context, args ...string) (string, error) {
	return output(l.Command(ctx, append([]string{"kubectl"}, args...)...))
}

// Apply applies YAML manifests to the lab.
func (l *Lab) Apply(ctx context.Context, manifests string) error {
	return feed(l.Command(ctx, "kubectl", "apply", "--server-side", "--validate=false", "-f", "-"), manifests)
}

// output returns what cmd prints. An error includes all that it said.
func output(cmd *exec.Cmd) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.WaitDelay = 5 * time.Second // a child of a cancelled command can hold the pipes open
	if err := cmd.Run(); err != nil {
		return stdout.String(), fmt.Errorf("%s: %w\n%s%s", strings.Join(cmd.Args, " "), err, &stdout, &stderr)
	}
	return stdout.String(), nil
}

func run(cmd *exec.Cmd) error {
	_, err := output(cmd)
	return err
}

func feed(cmd *exec.Cmd, input string) error {
	cmd.Stdin = strings.NewReader(input)
	return run(cmd)
}

// await polls until check succeeds. On giving up it reports the last failure.
func await(ctx context.Context, what string, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		err := check(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for %s: %w: %w", what, ctx.Err(), err)
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// each does the same on all machines at once.
func each(ctx context.Context, machines []*Machine, do func(*Machine, context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, m := range machines {
		group.Go(func() error {
			if err := do(m, ctx); err != nil {
				return fmt.Errorf("%s: %w", m.Name, err)
			}
			return nil
		})
	}
	return group.Wait()
}
