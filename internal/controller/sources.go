package controller

import (
	"cmp"
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/internal/plan"
)

// sources reads the Secrets that a spec names, and only ever in the cluster's own namespace.
// What cannot be had is empty.
type sources struct {
	*pass
	spec v1alpha1.SecuritySpec
	// problem is the first thing that the user must mend, and err the first read that failed.
	problem *plan.Wait
	err     error
}

func (s *sources) object(reason plan.Reason, message string) {
	s.problem = cmp.Or(s.problem, plan.Block(reason, message).Wait)
}

// refusal is for a problem that leaves nothing to start servers with.
func (s *sources) refusal() error {
	problem := cmp.Or(s.problem, &plan.Wait{Reason: plan.ReasonBadSecret, Message: "Secret " + s.scope.BaseName() + " has no password: set one"})
	return &plan.RefusedError{Reason: problem.Reason, Message: problem.Message}
}

// wanted leaves the cluster's own CA, if it needs one, in the control Secret's data.
func (s *sources) wanted(ctx context.Context, password string, control *corev1.Secret, current *credentials.TLS) credentials.Wanted {
	wanted := credentials.Wanted{Password: password, Overlap: time.Duration(s.spec.Auth.OverlapSeconds) * time.Second}
	for i, user := range s.spec.Auth.Users {
		password := s.value(ctx, fmt.Sprintf("spec.auth.users[%d].passwordSecret", i), user.PasswordSecret)
		wanted.Users = append(wanted.Users, credentials.WantedUser{Name: user.Name, Password: password, Rules: user.Rules})
	}
	switch {
	case s.spec.TLS == nil:
	case s.spec.TLS.SecretName != "":
		wanted.TLS = new(s.certificate(ctx, s.spec.TLS.SecretName))
	default:
		wanted.TLS = new(s.issue(control, current))
	}
	return wanted
}

func (s *sources) value(ctx context.Context, field string, from v1alpha1.SecretKey) string {
	return s.values(ctx, field, from.Name, from.Key)[0]
}

// values reads all the keys from one version of the Secret.
func (s *sources) values(ctx context.Context, field string, name v1alpha1.SecretName, keys ...string) []string {
	secret, values := &corev1.Secret{}, make([]string, len(keys))
	err := s.API.Get(ctx, s.scope.Key(string(name)), secret)
	switch {
	case apierrors.IsNotFound(err):
		s.object(plan.ReasonSecretMissing, fmt.Sprintf("%s: there is no Secret %s in this namespace: create it", field, name))
	case err != nil:
		s.err = cmp.Or(s.err, fmt.Errorf("reading Secret %s: %w", name, err))
	case secret.Name == s.scope.ControlSecretName():
		s.object(plan.ReasonBadSecret, fmt.Sprintf("%s: Secret %s is for Theseus alone: name another", field, name))
	default:
		for i, key := range keys {
			if values[i] = string(secret.Data[key]); values[i] == "" {
				s.object(plan.ReasonBadSecret, fmt.Sprintf("%s: Secret %s has no %s: add it", field, name, key))
			}
		}
	}
	return values
}

func (s *sources) certificate(ctx context.Context, name v1alpha1.SecretName) credentials.Certificate {
	const field = "spec.tls.secretName"
	values := s.values(ctx, field, name, corev1.TLSCertKey, corev1.TLSPrivateKeyKey, kube.CAKey)
	found := credentials.Certificate{Chain: values[0], Key: values[1], CA: credentials.OnlyCertificates(values[2])}
	if err := found.Check(s.scope.RequiredDNSNames(), s.now); err != nil {
		s.object(plan.ReasonBadSecret, fmt.Sprintf("%s: Secret %s: %v", field, name, err))
		return credentials.Certificate{}
	}
	return found
}

func (s *sources) issue(control *corev1.Secret, current *credentials.TLS) (issued credentials.Certificate) {
	authority, err := keptAuthority(control).Renewed(s.now)
	if err == nil {
		control.Data[kube.CAKey], control.Data[kube.CAPrivateKey] = []byte(authority.Certificate), []byte(authority.Key)
		issued, err = authority.Issue(current, s.scope.CertifiedNames(s.inventory), s.now)
	}
	if err != nil {
		s.err = cmp.Or(s.err, fmt.Errorf("issuing a certificate: %w", err))
	}
	return issued
}
