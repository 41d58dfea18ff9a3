// Package scene gives a test or the demo a namespace of its own in the lab, or in a given cluster.
package scene

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/test/lab"
)

const closeTimeout = 30 * time.Second

// The client libraries log errors that they also return.
func init() {
	log.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
}

// A Scene is a namespace that enforces the restricted Pod Security level.
type Scene struct {
	// Lab is nil in a given cluster.
	Lab *lab.Lab
	// Guest is nil in the lab's own cluster.
	Guest     *lab.Guest
	Config    *rest.Config
	Client    client.Client
	Namespace string
}

// Given returns the kubeconfig of a cluster to use in place of the lab, if there is one. That cluster
// must run Theseus, and this host must reach its pods and Services by address. The variable is not
// KUBECONFIG, so that no test lands in someone's own cluster by accident.
func Given() string { return os.Getenv("E2E_KUBECONFIG") }

// Open makes a namespace whose name starts with prefix.
func Open(ctx context.Context, prefix string) (*Scene, error) {
	if Given() != "" {
		config, err := clientcmd.BuildConfigFromFlags("", Given())
		if err != nil {
			return nil, fmt.Errorf("reading E2E_KUBECONFIG: %w", err)
		}
		config.QPS = -1
		return open(ctx, &Scene{Config: config}, prefix)
	}
	l, err := lab.Open()
	if err != nil {
		return nil, err
	}
	config, err := l.RESTConfig()
	if err != nil {
		return nil, err
	}
	return open(ctx, &Scene{Lab: l, Config: config}, prefix)
}

// Inside makes a namespace in a cluster that Theseus has built.
func (s *Scene) Inside(ctx context.Context, guest *lab.Guest, prefix string) (*Scene, error) {
	return open(ctx, &Scene{Lab: s.Lab, Guest: guest, Config: guest.Config}, prefix)
}

func open(ctx context.Context, s *Scene, prefix string) (_ *Scene, err error) {
	if s.Client, err = connect(s.Config); err != nil {
		return nil, err
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		GenerateName: prefix + "-",
		Labels:       map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}
	if err := s.Client.Create(ctx, namespace); err != nil {
		return nil, fmt.Errorf("creating a namespace: %w", err)
	}
	s.Namespace = namespace.Name
	return s, nil
}

func connect(config *rest.Config) (client.Client, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(scheme), policyv1.AddToScheme(scheme), v1alpha1.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	return client.New(config, client.Options{Scheme: scheme})
}

// Close deletes the namespace, even if ctx has ended. It does not wait for it to go.
func (s *Scene) Close(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTimeout)
	defer cancel()
	return s.Client.Delete(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.Namespace}})
}

// Command prepares kubectl or theseus to run in the namespace.
func (s *Scene) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	args = slices.Concat([]string{"-n", s.Namespace}, args)
	if s.Lab == nil {
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Env = append(os.Environ(), "KUBECONFIG="+Given())
		return cmd
	}
	cmd := s.Lab.Command(ctx, slices.Concat([]string{program}, args)...)
	if s.Guest != nil {
		cmd.Env = append(cmd.Env, "KUBECONFIG="+s.Guest.Kubeconfig)
	}
	return cmd
}

// Key names an object of the namespace.
func (s *Scene) Key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: s.Namespace, Name: name}
}

// Restricted lets a container run in the namespace.
func Restricted() *corev1.SecurityContext {
	return &corev1.SecurityContext{
		RunAsNonRoot:             new(true),
		RunAsUser:                new(int64(1000)),
		AllowPrivilegeEscalation: new(false),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		SeccompProfile:           &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
}
