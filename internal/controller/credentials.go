package controller

import (
	"context"
	"crypto/rand"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/kube"
	"theseus.dev/theseus/internal/plan"
)

// keepCredentials takes the stored credentials one step towards the spec. A Secret that cannot be
// used is a problem to show, and no error: the members must still be looked after.
func (p *pass) keepCredentials(ctx context.Context, control *corev1.Secret, closed bool) (set credentials.Set, problem *plan.Wait, err error) {
	from := &sources{pass: p, spec: p.scope.Pods().Security(p.scope.Cluster)}
	clients, password, err := p.ensureClientSecret(ctx, from)
	if err != nil {
		return set, nil, err
	}
	if set, err = p.storedCredentials(control, clients, from); err != nil {
		return set, nil, err
	}
	held := p.isHeld() && control.Data[kube.CredentialsKey] != nil
	if set.Passwordless {
		err = p.publishCertificate(ctx, clients, control, set, from.spec.TLS)
	} else if !held {
		err = p.publish(ctx, clients, set, password)
	}
	if err != nil || held {
		return set, from.problem, err
	}
	next := clone(control)
	wanted := from.wanted(ctx, password, next, set.TLS)
	wanted.Guest, wanted.RoleSuffix = from.guest(ctx, control, set.Guest), p.scope.RoleSuffix()
	if wanted.Closed = closed; from.err != nil {
		return set, nil, from.err
	}
	if set = set.Next(wanted, p.now, rand.Text()); wanted.TLS != nil && set.TLS == nil {
		return set, nil, from.refusal()
	}
	next.Data[kube.CredentialsKey] = set.JSON()
	next.Data[kube.ExporterPasswordKey] = []byte(agent.ExporterPassword(string(control.Data[kube.PasswordKey])))
	return set, from.problem, p.storeData(ctx, control, next.Data)
}

// isHeld is false without pods, since those that a paused cluster puts back need their credentials too.
func (p *pass) isHeld() bool { return p.scope.Cluster.CommonSpec().Paused && len(p.inventory.Pods) > 0 }

// storedCredentials starts from the clients' password, which is all that servers without a set accept.
func (p *pass) storedCredentials(control, clients *corev1.Secret, from *sources) (credentials.Set, error) {
	set, err := credentials.Parse(control.Data[kube.CredentialsKey])
	switch {
	case err == nil && set.IsWhole():
	case p.scope.Pods().Needs().ClientCertificates:
		set = credentials.Set{Edition: rand.Text(), Delivered: true, Passwordless: true}
	default:
		password := string(clients.Data[kube.PasswordKey])
		if password == "" {
			return set, from.refusal()
		}
		set = credentials.Set{Edition: rand.Text(), Delivered: true, Client: credentials.Passwords{credentials.NewPassword(password)}}
	}
	if (set.TLS == nil) != (from.spec.TLS == nil) && len(p.inventory.Pods) > 0 {
		return set, &plan.RefusedError{Reason: plan.ReasonBadSecret, Message: fmt.Sprintf(
			"spec.tls does not match Secret %s, with which the members run: restore the Secret, or make the resource again as it was", control.Name)}
	}
	set.Delivered = set.Delivered || set.Edition == p.session.delivered
	return set, nil
}
