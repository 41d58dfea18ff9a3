package driver

import (
	"context"
	"sync"
	"time"
)

// longestThrottle is the longest that a move waits for its turn within one pass.
const longestThrottle = 250 * time.Millisecond

// throttle paces the slots of all moves. It saves nothing up while idle, so there are no bursts.
type throttle struct {
	perSecond int

	mu   sync.Mutex
	next time.Time
}

// take waits for a turn and returns how many of the wanted slots may move: at most those of one
// period, and none if the turn is far off.
func (t *throttle) take(ctx context.Context, wanted int, period time.Duration) (int, error) {
	if t.perSecond <= 0 {
		return wanted, nil
	}
	granted, wait := t.reserve(wanted, period, time.Now())
	return granted, pause(ctx, wait)
}

func (t *throttle) reserve(wanted int, period time.Duration, now time.Time) (granted int, wait time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	wait = max(0, t.next.Sub(now))
	if wait > longestThrottle {
		return 0, longestThrottle
	}
	granted = min(wanted, max(1, int(float64(t.perSecond)*period.Seconds())))
	t.next = now.Add(wait + time.Duration(granted)*time.Second/time.Duration(t.perSecond))
	return granted, wait
}
