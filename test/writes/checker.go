// Package writes answers one question about a database that is being changed: is every write
// that it acknowledged still there?
//
//	checker := writes.New(store)
//	checker.Start(ctx, writes.Load{})
//	... change the cluster ...
//	checker.Stop()
//	report, err := checker.Verify(ctx)
package writes

import (
	"context"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

// A Store is a database as its clients see it. It must be safe for concurrent use.
type Store interface {
	// Put succeeds only if the database acknowledged every entry.
	Put(ctx context.Context, entries []Entry) error
	// Get returns the values of those keys that exist. If it cannot tell for one, it fails.
	Get(ctx context.Context, keys []string) (map[string]string, error)
}

// An Entry is a key and its value.
type Entry struct{ Key, Value string }

// A Report says what has happened to a checker's writes.
type Report struct {
	Acknowledged int // by Fill too
	// Missing counts acknowledged writes that are gone or have another value. Only Verify sets it.
	Missing     int
	MissingKeys []string // the first few
	// Failed counts the load's requests that failed or timed out. They promise nothing, so lose nothing.
	Failed    int
	LastError error
	// LongestStall is the longest that a writer waited for its next acknowledgement, retries included.
	LongestStall time.Duration
	// Exhausted says that the load reached a bound before Stop, so later changes ran under none.
	Exhausted bool
}

func (r Report) String() string {
	text := fmt.Sprintf("%d writes acknowledged, %d missing, %d requests failed, longest stall %s",
		r.Acknowledged, r.Missing, r.Failed, r.LongestStall.Round(time.Millisecond))
	if r.Missing > 0 {
		text += fmt.Sprintf("; among the missing: %q", r.MissingKeys)
	}
	if r.Exhausted {
		text += "; the load ended early"
	}
	return text
}

// A Checker writes keys that no other does, and remembers which were acknowledged.
type Checker struct {
	store  Store
	prefix string
	issued atomic.Uint64

	stop    context.CancelFunc
	writers sync.WaitGroup

	mu           sync.Mutex
	acknowledged []write
	report       Report
}

// A write's key and value follow from it, so millions are cheap to remember.
type write struct {
	number uint64
	size   int
}

// New returns a checker that has written nothing yet.
func New(store Store) *Checker {
	return &Checker{store: store, prefix: "w:" + rand.Text()[:8] + ":", stop: func() {}}
}

// Progress returns the report so far, without reading anything back.
func (c *Checker) Progress() Report {
	c.mu.Lock()
	defer c.mu.Unlock()
	report := c.report
	report.Acknowledged = len(c.acknowledged)
	return report
}

func (c *Checker) update(change func(*Report)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.report)
}

func (c *Checker) acknowledge(writes ...write) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.acknowledged = append(c.acknowledged, writes...)
}

func (c *Checker) next(size int) write { return write{number: c.issued.Add(1), size: size} }

func (c *Checker) key(w write) string { return c.prefix + strconv.FormatUint(w.number, 10) }

func (c *Checker) entry(w write) Entry { return Entry{Key: c.key(w), Value: w.value()} }

// value looks random, so that compression does not flatter a benchmark.
func (w write) value() string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"
	random := mathrand.NewPCG(w.number, 0)
	value := make([]byte, w.size)
	for i := range value {
		value[i] = alphabet[random.Uint64()%uint64(len(alphabet))]
	}
	return string(value)
}
