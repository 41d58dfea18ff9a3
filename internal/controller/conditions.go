package controller

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
)

// The reasons that only the controller gives.
const (
	reasonSettled    plan.Reason = "Settled"
	reasonStepFailed plan.Reason = "StepFailed"
	reasonNoProgress plan.Reason = "NoProgress"
	reasonNameTaken  plan.Reason = "NameTaken"
	reasonPodRefused plan.Reason = "PodRefused"
	reasonServing    plan.Reason = "Serving"
	reasonNotServing plan.Reason = "NotServing"
	reasonApart      plan.Reason = "Apart"
	reasonCrowded    plan.Reason = "Crowded"
)

// maxMessage keeps a message within what an event can hold, in bytes.
const maxMessage = 900

// currentWait is what the conditions are to say. It is nil when the cluster is settled.
// A step that failed and is now tried again still counts as failing, or status would flap.
func (p *pass) currentWait() *plan.Wait {
	v := p.verdict
	switch {
	case p.session.failure != nil && len(v.Steps)+len(v.Upkeep) > 0:
		return p.session.failure
	case v.Wait != nil || len(v.Steps) == 0:
		return v.Wait
	}
	summaries := make([]plan.Summary, len(v.Steps))
	for i, step := range v.Steps {
		summaries[i] = step.Summary()
	}
	return plan.Await(describe(summaries)).Wait
}

// setConditions follows kstatus: Reconciling and Stalled are present only when true, and never together.
func (p *pass) setConditions(wait *plan.Wait) {
	present := ""
	if wait == nil {
		p.session.warned = ""
		p.setCondition(v1alpha1.ConditionReady, true, reasonSettled, "matches its spec")
	} else {
		wait = p.escalate(wait)
		p.warn(wait)
		p.setCondition(v1alpha1.ConditionReady, false, wait.Reason, wait.Message)
		present = conditionOf[wait.Kind]
	}
	for _, kind := range []string{v1alpha1.ConditionReconciling, v1alpha1.ConditionStalled} {
		if kind == present {
			p.setCondition(kind, true, wait.Reason, wait.Message)
		} else {
			meta.RemoveStatusCondition(&p.status().Conditions, kind)
		}
	}
}

var conditionOf = [...]string{
	plan.Progress: v1alpha1.ConditionReconciling,
	plan.Trouble:  v1alpha1.ConditionReconciling,
	plan.Held:     "",
	plan.Blocked:  v1alpha1.ConditionStalled,
}

// setJudgement sets a condition that is true unless there is an objection.
func (p *pass) setJudgement(kind string, good, bad plan.Reason, objection string) {
	if objection == "" {
		p.setCondition(kind, true, good, "")
	} else {
		p.setCondition(kind, false, bad, objection)
	}
}

// setUnknown keeps a condition from vouching for what could not be observed.
func (p *pass) setUnknown(kind string, cause *plan.Wait) {
	p.putCondition(kind, metav1.ConditionUnknown, cause.Reason, cause.Message)
}

func (p *pass) setCondition(kind string, holds bool, reason plan.Reason, message string) {
	status := metav1.ConditionFalse
	if holds {
		status = metav1.ConditionTrue
	}
	p.putCondition(kind, status, reason, message)
}

func (p *pass) putCondition(kind string, status metav1.ConditionStatus, reason plan.Reason, message string) {
	meta.SetStatusCondition(&p.status().Conditions, metav1.Condition{
		Type: kind, Status: status, Reason: string(reason), Message: shorten(message),
		ObservedGeneration: p.scope.Cluster.GetGeneration(), LastTransitionTime: asStored(p.now),
	})
}

// warn makes an event of a wait that needs a look, once.
func (p *pass) warn(wait *plan.Wait) {
	worrying := wait.Kind == plan.Blocked || wait.Reason == plan.ReasonPodStuck ||
		(wait.Kind == plan.Trouble && p.now.Sub(p.session.troubleAt) >= warnAfter)
	if worrying && p.session.warned != wait.Message {
		p.session.warned = wait.Message
		p.Events.Eventf(p.scope.Cluster, nil, corev1.EventTypeWarning, string(wait.Reason), "wait", "%s", shorten(wait.Message))
	}
}

func (p *pass) announceReady() {
	was := meta.IsStatusConditionTrue(p.stored.CommonStatus().Conditions, v1alpha1.ConditionReady)
	if !was && meta.IsStatusConditionTrue(p.status().Conditions, v1alpha1.ConditionReady) {
		p.Events.Eventf(p.scope.Cluster, nil, corev1.EventTypeNormal, string(reasonSettled), "settle", "matches its spec")
	}
}

func shorten(message string) string {
	if len(message) <= maxMessage {
		return message
	}
	return strings.ToValidUTF8(message[:maxMessage], "") + "..."
}

// firstLine gives the first of several joined errors, and counts the rest.
func firstLine(err error) string {
	first, rest, several := strings.Cut(err.Error(), "\n")
	if several {
		return fmt.Sprintf("%s (and %d more)", first, strings.Count(rest, "\n")+1)
	}
	return first
}

// addWait shows a wait beside the plan if the plan has nothing to say, or nothing as grave.
func (p *pass) addWait(wait *plan.Wait) {
	if wait != nil && (p.verdict.Idle() || wait.Kind == plan.Blocked && (p.verdict.Wait == nil || p.verdict.Wait.Kind < plan.Blocked)) {
		p.verdict.Wait = wait
	}
}
