package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/runtime"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/engine"
)

// The defaults of --request-timeout.
const (
	// requestTimeout is short, so that a silent server is soon reported.
	requestTimeout = 10 * time.Second
	// hostsTimeout is for a snapshot of hosts, in which the operator waits for each one that is dead.
	hostsTimeout = 2 * time.Minute
)

var errNoKubeconfig = errors.New("no Kubernetes cluster is configured: set KUBECONFIG, or pass --kubeconfig or --context")

// connection is the way to one API server.
type connection struct {
	engines []engine.Kind
	client  client.Client
	core    corev1client.CoreV1Interface
	// patient is core with hostsTimeout.
	patient corev1client.CoreV1Interface
	// streams and watcher have no time limit on a request.
	streams *rest.Config
	watcher client.WithWatch

	namespace string
	// namespaceGiven is true if a flag chose the namespace.
	namespaceGiven bool
}

// addConnectionFlags adds all of kubectl's, and lists only the usual ones in the help.
func (a *app) addConnectionFlags(cmd *cobra.Command) {
	flags := pflag.NewFlagSet("connection", pflag.ContinueOnError)
	a.flags.AddFlags(flags)
	flags.VisitAll(func(flag *pflag.Flag) {
		flag.Hidden = !slices.Contains([]string{"kubeconfig", "context", "namespace"}, flag.Name)
	})
	cmd.Flags().AddFlagSet(flags)
	cmd.SetUsageTemplate(cmd.UsageTemplate() + "\nThe other connection flags of kubectl work too, such as --server, --as and --request-timeout.\n")
}

// connect does no I/O beyond reading the kubeconfig.
func (a *app) connect() (*connection, error) {
	// Each failure is reported once, by us.
	klog.SetLogger(logr.Discard())
	log.SetLogger(logr.Discard())
	config, err := a.restConfig()
	if err != nil {
		return nil, err
	}
	c := &connection{engines: a.engines}
	if c.namespace, c.namespaceGiven, err = a.flags.ToRawKubeConfigLoader().Namespace(); err != nil {
		return nil, err
	}
	return c, c.makeClients(config)
}

func (a *app) restConfig() (*rest.Config, error) {
	config, err := a.flags.ToRESTConfig()
	if clientcmd.IsEmptyConfig(err) || err == nil && a.isLastResort(config) {
		return nil, errNoKubeconfig
	}
	if err != nil {
		return nil, fmt.Errorf("reading the kubeconfig: %w", err)
	}
	config.QPS = -1
	config.UserAgent = "theseus/" + release()
	return config, nil
}

// isLastResort tells the localhost:8080 that client-go makes up when nothing names a server.
func (a *app) isLastResort(config *rest.Config) bool {
	raw, _ := a.flags.ToRawKubeConfigLoader().RawConfig()
	chosen := cmp.Or(*a.flags.APIServer, *a.flags.ClusterName, *a.flags.Context, raw.CurrentContext)
	return chosen == "" && config.Host == clientcmd.ClusterDefaults.Server
}

func (c *connection) makeClients(config *rest.Config) (err error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), policyv1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return err
	}
	patient := rest.CopyConfig(config)
	config.Timeout, patient.Timeout = cmp.Or(config.Timeout, requestTimeout), cmp.Or(config.Timeout, hostsTimeout)
	if c.patient, err = corev1client.NewForConfig(patient); err != nil {
		return err
	}
	if c.client, err = client.New(config, client.Options{Scheme: scheme}); err != nil {
		return err
	}
	if c.core, err = corev1client.NewForConfig(config); err != nil {
		return err
	}
	c.streams = rest.CopyConfig(config)
	c.streams.Timeout = 0
	c.watcher, err = client.NewWithWatch(c.streams, client.Options{Scheme: scheme, Mapper: c.client.RESTMapper()})
	return err
}

// connected makes a command's RunE that has a connection, and explains that connection's failures.
func (a *app) connected(run func(*cobra.Command, *connection, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, err := a.connect()
		if err != nil {
			return err
		}
		return c.explain(run(cmd, c, args))
	}
}

// onCluster is for a command whose argument names one.
func (a *app) onCluster(run func(*cobra.Command, *connection, target) error) func(*cobra.Command, []string) error {
	return a.connected(func(cmd *cobra.Command, c *connection, args []string) error {
		t, err := c.find(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return run(cmd, c, t)
	})
}
