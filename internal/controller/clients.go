package controller

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"

	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/internal/plan"
)

// ensureClientSecret also returns the wanted password. Either is empty if it is not to be had.
func (p *pass) ensureClientSecret(ctx context.Context, from *sources) (*corev1.Secret, string, error) {
	if p.scope.Pods().Needs().ClientCertificates {
		secret, err := p.ensurePasswordlessSecret(ctx)
		return secret, "", err
	}
	secret, named := &corev1.Secret{}, from.spec.Auth.PasswordSecret
	found, err := p.findOwn(ctx, p.API, "Secret", p.scope.ClientSecret("", ""), secret)
	if err != nil {
		return nil, "", err
	}
	password := cmp.Or(string(secret.Data[kube.NextPasswordKey]), string(secret.Data[kube.PasswordKey]))
	switch {
	case named != nil:
		password = from.value(ctx, "spec.auth.passwordSecret", *named)
	case found && password == "":
		from.object(plan.ReasonBadSecret, "Secret "+secret.Name+" has no password: set one")
	case !found && len(p.inventory.Pods) > 0:
		from.object(plan.ReasonSecretMissing, secretGone(p.scope.BaseName()))
	case !found:
		password = rand.Text()
	}
	if found || password == "" {
		return secret, password, from.err
	}
	secret = p.scope.ClientSecret(password, "")
	return secret, password, p.Client.Create(ctx, secret)
}

// ensurePasswordlessSecret makes the clients' Secret again if it is lost: nothing in it is the only copy.
func (p *pass) ensurePasswordlessSecret(ctx context.Context) (*corev1.Secret, error) {
	fresh, secret := p.scope.ClientSecret("", ""), &corev1.Secret{}
	if found, err := p.findOwn(ctx, p.API, "Secret", fresh, secret); found || err != nil {
		return secret, err
	}
	return fresh, p.Client.Create(ctx, fresh)
}

// publish tells clients only what every server is ready for.
func (p *pass) publish(ctx context.Context, clients *corev1.Secret, set credentials.Set, password string) error {
	if !set.Client.Accept(password) {
		password = string(clients.Data[kube.PasswordKey])
	}
	if !set.Delivered || !set.Client.Accept(password) || clients.Name == "" {
		return nil
	}
	done := []string{kube.CAKey}
	if string(clients.Data[kube.NextPasswordKey]) == password {
		done = append(done, kube.NextPasswordKey)
	}
	return p.storeData(ctx, clients, p.scope.ClientSecret(password, set.Trusted()).Data, done...)
}

// publishCertificate gives clients one from the cluster's own CA as soon as every server trusts
// that, so that they have the whole overlap to take it up. A user's CA issues its own.
func (p *pass) publishCertificate(ctx context.Context, clients, control *corev1.Secret, set credentials.Set, spec *v1alpha1.TLS) error {
	// A Secret that was lost has nothing to spoil, so it waits for no pause and no member.
	switch lost := len(clients.Data[kube.CAKey]) == 0; {
	case spec == nil:
		return p.storeData(ctx, clients, nil, kube.CAKey, corev1.TLSCertKey, corev1.TLSPrivateKeyKey)
	case set.TLS == nil, !lost && (!set.Delivered || p.isHeld()):
		return nil
	}
	have := credentials.Certificate{Chain: string(clients.Data[corev1.TLSCertKey]), Key: string(clients.Data[corev1.TLSPrivateKeyKey]), CA: set.Trusted()}
	if spec.SecretName == "" {
		if issued, err := keptAuthority(control).IssueForClient(have, p.now); err == nil {
			if issued.CA = set.Trusted(); issued.Check(nil, p.now) == nil {
				have = issued
			}
		}
	}
	data := map[string][]byte{kube.CAKey: []byte(set.Trusted())}
	if have.Check(nil, p.now) == nil {
		data[corev1.TLSCertKey], data[corev1.TLSPrivateKeyKey] = []byte(have.Chain), []byte(have.Key)
	}
	return p.storeData(ctx, clients, data, corev1.TLSCertKey, corev1.TLSPrivateKeyKey)
}

// publishObserved runs before any step, so that clients are told of a change before what they knew is taken away.
func (p *pass) publishObserved(ctx context.Context) error {
	publisher, ok := p.model.(engine.Publisher)
	if !ok || p.restoration().closes() {
		return nil
	}
	values := publisher.Published()
	if len(values) == 0 || maps.Equal(values, p.session.lasting.published) {
		return nil
	}
	clients, err := p.ensurePasswordlessSecret(ctx)
	if err != nil {
		return fmt.Errorf("telling clients how to connect: %w", err)
	}
	data := map[string][]byte{}
	for key, value := range values {
		data[key] = []byte(value)
	}
	if err := p.storeData(ctx, clients, data); err != nil {
		return err
	}
	p.session.lasting.published = values
	return nil
}
