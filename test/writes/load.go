package writes

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// A Load is a steady stream of writes. A zero field takes its default.
type Load struct {
	Writers     int           // 4
	Rate        int           // requests a second, by all writers together: 200
	ValueSize   int           // 100 bytes
	Timeout     time.Duration // of one request: 2s
	MaxWrites   int           // 1,000,000
	MaxDuration time.Duration // one hour
}

func (l Load) withDefaults() Load {
	return Load{
		Writers:     cmp.Or(l.Writers, 4),
		Rate:        cmp.Or(l.Rate, 200),
		ValueSize:   cmp.Or(l.ValueSize, 100),
		Timeout:     cmp.Or(l.Timeout, 2*time.Second),
		MaxWrites:   cmp.Or(l.MaxWrites, 1_000_000),
		MaxDuration: cmp.Or(l.MaxDuration, time.Hour),
	}
}

// A stream is a Load under way.
type stream struct {
	Load
	checker *Checker
	limiter *rate.Limiter
	end     time.Time
	begun   atomic.Int64
}

// Start writes in the background until Stop, the end of ctx or one of the load's bounds.
// It replaces any earlier load. The database need not be there yet.
func (c *Checker) Start(ctx context.Context, load Load) {
	c.Stop()
	ctx, c.stop = context.WithCancel(ctx)
	load = load.withDefaults()
	s := &stream{Load: load, checker: c, limiter: rate.NewLimiter(rate.Limit(load.Rate), 1), end: time.Now().Add(load.MaxDuration)}
	for range load.Writers {
		c.writers.Go(func() { s.write(ctx) })
	}
}

// Stop ends the load, and waits for the requests in flight.
func (c *Checker) Stop() {
	c.stop()
	c.writers.Wait()
}

func (s *stream) write(ctx context.Context) {
	for s.begun.Add(1) <= int64(s.MaxWrites) && s.admit(ctx) {
		s.insist(ctx, s.checker.next(s.ValueSize))
	}
	if ctx.Err() == nil {
		s.checker.update(func(r *Report) { r.Exhausted = true })
	}
}

// admit waits for the turn of one request, and reports whether the load goes on.
func (s *stream) admit(ctx context.Context) bool {
	return s.limiter.Wait(ctx) == nil && time.Now().Before(s.end)
}

// insist repeats one write until it is acknowledged. Moving on to another key would hide the
// outage of one shard behind the answers of the others.
func (s *stream) insist(ctx context.Context, w write) {
	began := time.Now()
	for {
		err := s.put(ctx, w)
		s.checker.update(func(r *Report) {
			r.LongestStall = max(r.LongestStall, time.Since(began))
			if err != nil {
				r.Failed++
				r.LastError = err
			}
		})
		if err == nil {
			s.checker.acknowledge(w)
			return
		}
		if !s.admit(ctx) {
			return
		}
	}
}

// put is not cut short by Stop, which would count as the database's failure.
func (s *stream) put(ctx context.Context, w write) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), s.Timeout)
	defer cancel()
	return s.checker.store.Put(ctx, []Entry{s.checker.entry(w)})
}
