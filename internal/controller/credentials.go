package controller

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"maps"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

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

// storeData sets values of a Secret. Of its other keys, it removes only those to drop.
func (p *pass) storeData(ctx context.Context, secret *corev1.Secret, data map[string][]byte, drop ...string) error {
	if err := p.edit(ctx, secret, func() {
		if secret.Data == nil {
			secret.Data = map[string][]byte{}
		}
		for _, key := range drop {
			delete(secret.Data, key)
		}
		maps.Copy(secret.Data, data)
	}); err != nil {
		return fmt.Errorf("writing Secret %s: %w", secret.Name, err)
	}
	return nil
}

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

// followCredentials adds to the verdict what the credentials wait for.
func (p *pass) followCredentials(ctx context.Context) {
	wait := p.session.lasting.problem
	if !p.session.lasting.credentials.Delivered {
		if undelivered := p.deliver(ctx); wait == nil {
			wait = undelivered
		}
	}
	p.addWait(wait)
}

// addWait shows a wait beside the plan if the plan has nothing to say, or nothing as grave.
func (p *pass) addWait(wait *plan.Wait) {
	if wait != nil && (p.verdict.Idle() || wait.Kind == plan.Blocked && (p.verdict.Wait == nil || p.verdict.Wait.Kind < plan.Blocked)) {
		p.verdict.Wait = wait
	}
}

// deliver asks the agents what their servers have. A member without a process gets the latest when it starts.
func (p *pass) deliver(ctx context.Context) *plan.Wait {
	edition := p.session.lasting.credentials.Edition
	members := plan.Filter(p.cluster.Members, func(m *plan.Member) bool { return m.In(plan.Starting, plan.Running) })
	waits := make([]*plan.Wait, len(members))
	var asking errgroup.Group
	asking.SetLimit(cmp.Or(p.ParallelWrites, defaultParallelWrites))
	for i, m := range members {
		asking.Go(func() error {
			waits[i] = p.deliverTo(ctx, m, edition)
			return nil
		})
	}
	_ = asking.Wait()
	var worst *plan.Wait
	for _, wait := range waits {
		if wait != nil && (worst == nil || wait.Kind > worst.Kind) {
			worst = wait
		}
	}
	if worst != nil {
		return worst
	}
	p.session.delivered, p.session.lasting.readAt = edition, time.Time{}
	return plan.Await("handing new credentials to clients").Wait
}

func (p *pass) deliverTo(ctx context.Context, m *plan.Member, edition string) *plan.Wait {
	if m.Pod.IP == "" {
		return plan.Await(m.Name + " has yet to start with its credentials").Wait
	}
	receipt, err := p.session.driver.Receipt(ctx, m)
	switch {
	case err != nil:
	case receipt.Edition != edition:
		// A kubelet refreshes a pod's Secrets when the pod changes, and otherwise only every minute or so.
		err = client.IgnoreNotFound(p.annotate(ctx, p.inventory.Pods[m.Name], map[string]string{kube.AnnotationCredentials: edition}))
	case receipt.Refused != "":
		return plan.Block(plan.ReasonBadSecret, m.Name+" refused "+receipt.Refused).Wait
	default:
		return nil
	}
	if err != nil && !isStale(err) {
		return plan.WaitFor(plan.Trouble, reasonStepFailed, fmt.Sprintf("giving %s new credentials: %v", m.Name, err)).Wait
	}
	return plan.Await(m.Name + " has yet to get new credentials from its kubelet").Wait
}
