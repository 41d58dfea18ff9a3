package controller

import (
	"cmp"
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/kube"
)

// adoption is how far that has come. It is kept on the control Secret, and is a stored format.
type adoption string

const (
	neverAdopting adoption = ""
	adoptionBegun adoption = "begun"
	adoptionDone  adoption = "done"
)

func keptAdoption(control *corev1.Secret) adoption {
	return adoption(control.Annotations[kube.AnnotationAdoption])
}

// beginAdoption follows the spec only while there are no members. From then on the record says what they are a part of.
func (p *pass) beginAdoption(ctx context.Context, control *corev1.Secret) error {
	next := neverAdopting
	if p.scope.Pods().Adoption(p.scope.Cluster) != nil {
		next = adoptionBegun
	}
	switch {
	case !p.isBlank() || next == keptAdoption(control):
		return nil
	case p.reader != p.API:
		return errCached
	default:
		return p.annotate(ctx, control, map[string]string{kube.AnnotationAdoption: string(next)})
	}
}

// ignoresSpec tells that the servers which spec.adopt names are to be left alone.
func (a adoption) ignoresSpec(scope kube.Scope) bool {
	return a == adoptionDone || (a == neverAdopting && isPassing(scope))
}

// isPassing tells that the spec names a cluster that is to be taken over.
func isPassing(scope kube.Scope) bool {
	wanted := scope.Pods().Adoption(scope.Cluster)
	return wanted != nil && !wanted.Lasting
}

func (p *pass) isAdopting() bool {
	return p.session.lasting.adoption == adoptionBegun && (p.hasLostAdoption() || isPassing(p.scope))
}

func (p *pass) hasLostAdoption() bool {
	return p.session.lasting.adoption == adoptionBegun && p.scope.Pods().Adoption(p.scope.Cluster) == nil
}

func (p *pass) checkAdoption() error {
	switch {
	case p.hasLostAdoption():
		return errors.New("spec.adopt: is missing, and the members have joined another cluster that they have not taken over: put it back")
	case p.session.lasting.adoption == neverAdopting && isPassing(p.scope):
		return errors.New("spec.adopt: only an empty cluster can join another, and this one has members of its own: remove it, or make a cluster of another name")
	default:
		return nil
	}
}

func (p *pass) endAdoption(ctx context.Context) error {
	p.session.lasting.readAt = time.Time{}
	return p.annotateControl(ctx, kube.AnnotationAdoption, string(adoptionDone))
}

// guest is the login to the old cluster. If its Secret is gone, the last will do: it may have been pruned with that cluster.
func (s *sources) guest(ctx context.Context, control *corev1.Secret, last credentials.Login) credentials.Login {
	wanted := s.scope.Pods().Adoption(s.scope.Cluster)
	switch {
	case wanted == nil || keptAdoption(control).ignoresSpec(s.scope):
		return credentials.Login{}
	case wanted.PasswordSecret == nil:
		return credentials.Login{User: wanted.Username}
	}
	before := s.problem
	password := s.value(ctx, "spec.adopt.passwordSecret", *wanted.PasswordSecret)
	if last.Password != "" {
		s.problem = before
	}
	return credentials.Login{User: wanted.Username, Password: cmp.Or(password, last.Password)}
}
