package controller

import (
	"fmt"
	"maps"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"

	"theseus.dev/theseus/api/v1alpha1"
	"theseus.dev/theseus/internal/plan"
)

// turnLife frees the turn of a cluster that is deleted, or can no longer be observed.
const turnLife = 3 * settledPoll

// Fleet caps how many clusters move data at once. A nil Fleet has no cap.
//
// It spares the network and guards no data, so it is kept in memory only: a new leader learns
// from its first passes which clusters are moving.
type Fleet struct {
	maxMoves int

	mu sync.Mutex
	// turns holds, by cluster, when it last said that it moves data.
	turns map[types.UID]time.Time
}

// NewFleet returns one to be shared by all reconcilers. With 0 there is no cap.
func NewFleet(maxMoves int) *Fleet {
	if maxMoves <= 0 {
		return nil
	}
	return &Fleet{maxMoves: maxMoves, turns: map[types.UID]time.Time{}}
}

// take gives the cluster a turn, or renews it. Data that is already under way needs no leave.
func (f *Fleet) take(cluster types.UID, underway bool, now time.Time) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	maps.DeleteFunc(f.turns, func(_ types.UID, renewed time.Time) bool { return now.Sub(renewed) > turnLife })
	if _, has := f.turns[cluster]; !has && !underway && len(f.turns) >= f.maxMoves {
		return false
	}
	f.turns[cluster] = now
	return true
}

func (f *Fleet) release(cluster types.UID) {
	f.mu.Lock()
	defer f.mu.Unlock()
	delete(f.turns, cluster)
}

// queueForTurn holds back the steps that would move data, while too many other clusters do.
// A stalled cluster may take a turn but not keep it, or one bad spec would hold up the fleet.
func (p *pass) queueForTurn() {
	if p.Fleet == nil {
		return
	}
	uid, v := p.scope.Cluster.GetUID(), p.verdict
	wanted := v.DataUnderway || v.StartsMove()
	if wanted && !p.Fleet.take(uid, v.DataUnderway, p.now) {
		p.verdict = v.Queued(fmt.Sprintf("waits for its turn: only %s may move data at once", plan.Count(p.Fleet.maxMoves, "cluster")))
	}
	if !wanted || meta.IsStatusConditionTrue(p.status().Conditions, v1alpha1.ConditionStalled) {
		p.Fleet.release(uid)
	}
}
