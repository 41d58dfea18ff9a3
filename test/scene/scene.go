// Package scene gives a test or the demo a namespace of its own in the lab.
package scene

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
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
	Lab       *lab.Lab
	Client    client.Client
	Namespace string
}

// Open makes a namespace whose name starts with prefix.
func Open(ctx context.Context, prefix string) (*Scene, error) {
	l, err := lab.Open()
	if err != nil {
		return nil, err
	}
	c, err := connect(l)
	if err != nil {
		return nil, err
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		GenerateName: prefix + "-",
		Labels:       map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}
	if err := c.Create(ctx, namespace); err != nil {
		return nil, fmt.Errorf("creating a namespace: %w", err)
	}
	return &Scene{Lab: l, Client: c, Namespace: namespace.Name}, nil
}

func connect(l *lab.Lab) (client.Client, error) {
	config, err := l.RESTConfig()
	if err != nil {
		return nil, err
	}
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
	return s.Lab.Command(ctx, slices.Concat([]string{program, "-n", s.Namespace}, args)...)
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
