package controller

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/internal/plan"
)

// ensureControlSecret never changes the password, and makes none while servers run with another.
func (p *pass) ensureControlSecret(ctx context.Context) (*corev1.Secret, error) {
	fresh, secret := p.scope.ControlSecret(rand.Text()), &corev1.Secret{}
	found, err := p.findOwn(ctx, p.API, "Secret", fresh, secret)
	switch {
	case err != nil:
		return nil, err
	case found && len(secret.Data[kube.PasswordKey]) == 0:
		return nil, &plan.RefusedError{Reason: plan.ReasonBadSecret, Message: "Secret " + fresh.Name + " has no password: restore it"}
	case found:
		return secret, nil
	case len(p.inventory.Pods) > 0:
		return nil, &plan.RefusedError{Reason: plan.ReasonSecretMissing, Message: secretGone(fresh.Name)}
	default:
		return fresh, p.Client.Create(ctx, fresh)
	}
}

func secretGone(name string) string {
	return "Secret " + name + " is gone, and the running servers still use its password: restore it"
}

func (p *pass) readControl(ctx context.Context) (*corev1.Secret, error) {
	secret, key := &corev1.Secret{}, p.scope.Key(p.scope.ControlSecretName())
	if err := p.API.Get(ctx, key, secret); err != nil {
		return nil, fmt.Errorf("reading Secret %s: %w", key.Name, err)
	}
	return secret, nil
}

func (p *pass) annotateControl(ctx context.Context, key, value string) error {
	control, err := p.readControl(ctx)
	if err != nil {
		return err
	}
	return p.annotate(ctx, control, map[string]string{key: value})
}

// keepNextNumber stores the count of members ever added where it outlives status.
func (p *pass) keepNextNumber(ctx context.Context) error {
	if p.cluster.NextNumber <= p.session.lasting.nextNumber {
		return nil
	}
	if err := p.annotateControl(ctx, kube.AnnotationNextMember, strconv.Itoa(p.cluster.NextNumber)); err != nil {
		return err
	}
	p.session.lasting.nextNumber = p.cluster.NextNumber
	return nil
}

func keptNextNumber(control *corev1.Secret) int {
	number, _ := strconv.Atoi(control.Annotations[kube.AnnotationNextMember]) // absent until the first member
	return number
}

func keptAuthority(control *corev1.Secret) credentials.Authority {
	return credentials.Authority{Certificate: string(control.Data[kube.CAKey]), Key: string(control.Data[kube.CAPrivateKey])}
}
