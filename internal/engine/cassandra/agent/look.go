package cassandraagent

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"theseus.dev/theseus/internal/engine/cassandra/agent/jolokia"
	"theseus.dev/theseus/internal/engine/cassandra/wire"
)

// The MBeans.
const (
	storageService = "org.apache.cassandra.db:type=StorageService"
	snitch         = "org.apache.cassandra.db:type=EndpointSnitchInfo"
	gossiper       = "org.apache.cassandra.net:type=Gossiper"
	messaging      = "org.apache.cassandra.net:type=MessagingService"
	streamManager  = "org.apache.cassandra.net:type=StreamManager"
	metricsOf      = "org.apache.cassandra.metrics:type="
)

// Only 5.0 has these modes.
const (
	joiningFailed      wire.Mode = "JOINING_FAILED"
	decommissionFailed wire.Mode = "DECOMMISSION_FAILED"
)

const readTimeout = 3 * time.Second

var errOtherHost = errors.New("the volume's data is that of another node")

// ask is for what the server answers at once.
func (m *member) ask(ctx context.Context, requests ...jolokia.Request) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	return m.jmx.Do(ctx, requests...)
}

// pulse is the little that is safe to ask of a server that is still starting.
type pulse struct {
	mode                 wire.Mode
	initialized, serving bool
}

func (p *pulse) requests() []jolokia.Request {
	// A server is initialized after it has become Normal, so the order matters to bootstrapFailed.
	return []jolokia.Request{
		jolokia.Read(&p.initialized, storageService, "Initialized"),
		jolokia.Read(&p.mode, storageService, "OperationMode"),
		jolokia.Read(&p.serving, storageService, "NativeTransportRunning"),
	}
}

func (p pulse) joining() bool { return p.mode == wire.Joining || p.mode == joiningFailed }

func (p pulse) bootstrapFailed() bool { return p.initialized && p.joining() }

func (m *member) readPulse(ctx context.Context) (p pulse, err error) {
	err = m.ask(ctx, p.requests()...)
	return p, err
}

// pulse takes silence for Starting, until the server has been seen past that.
func (m *member) pulse(ctx context.Context) (pulse, error) {
	s := m.server.Load()
	if m.waiting() {
		return pulse{mode: wire.Waiting}, nil
	} else if s == nil {
		return pulse{mode: wire.Starting}, nil
	}
	p, err := m.readPulse(ctx)
	if err == nil && p.mode != wire.Starting && p.mode != "" {
		s.up.Store(true)
	} else if !s.up.Load() {
		p, err = pulse{mode: wire.Starting}, nil
	}
	return p, err
}

// sight is one look at the server. Before the server is up it has only a mode.
type sight struct {
	pulse
	ring []wire.Node
	// tokens are all those of the ring, in order as text.
	tokens []string
	// hostIDs is by endpoint.
	hostIDs             map[string]string
	hostID, schema, tag string
	authFactor          int
	load                int64
}

func (s sight) node(hostID string) (wire.Node, bool) {
	if i := slices.IndexFunc(s.ring, func(n wire.Node) bool { return n.HostID == hostID }); i >= 0 {
		return s.ring[i], true
	}
	return wire.Node{}, false
}

// look never shows a member as Normal before its volume says so.
func (m *member) look(ctx context.Context) (sight, error) {
	if s := m.server.Load(); s == nil || !s.up.Load() {
		if p, err := m.pulse(ctx); err != nil || p.mode == wire.Waiting || p.mode == wire.Starting {
			return sight{pulse: p}, err
		}
	}
	s, err := m.readSight(ctx)
	if errors.Is(err, errTorn) {
		s, err = m.readSight(ctx)
	}
	if err != nil {
		return s, err
	}
	return s, m.volume.try(func(k *marks) error { return k.see(s, m.server.Load().askedToLeave.Load()) })
}

func (m *member) readSight(ctx context.Context) (s sight, err error) {
	var (
		g    gossip
		auth string
	)
	err = m.ask(ctx, slices.Concat(s.requests(), g.requests(), []jolokia.Request{
		jolokia.Read(&s.hostID, storageService, "LocalHostId"),
		jolokia.Read(&s.schema, storageService, "SchemaVersion"),
		jolokia.Read(&s.load, metricsOf+"Storage,name=Load", "Count"),
		readReplication(&auth, wire.AuthKeyspace).Optional(),
	})...)
	if err != nil {
		return s, err
	}
	if s.hostID == "" {
		return s, errors.New("the server tells no host ID")
	}
	// Only a server that has yet to join lacks the keyspace.
	if r, err := parseReplication(auth); err == nil {
		s.authFactor = r.factorIn(m.Datacenter)
	} else if !s.joining() {
		return s, fmt.Errorf("the keyspace %s: %w", wire.AuthKeyspace, err)
	}
	s.tokens, s.hostIDs = slices.Sorted(maps.Keys(g.owners)), g.hostIDs
	s.tag = layoutTag(s.schema, s.tokens, g)
	s.mode = g.plainMode(s.mode, m.ip)
	s.ring, err = m.ring(ctx, g, s.mode, s.hostID)
	return s, err
}

func layoutTag(schema string, tokens []string, g gossip) string {
	hash := sha256.New()
	fmt.Fprintln(hash, schema, slices.Sorted(slices.Values(g.joining)))
	for _, token := range tokens {
		fmt.Fprintln(hash, token, g.hostIDs[g.owners[token]])
	}
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}

// see brings the marks up to date with a server.
func (k *marks) see(s sight, askedToLeave bool) error {
	if k.wasNormal() && k.HostID != s.hostID {
		return fmt.Errorf("%w: it has the host ID %s, not %s", errOtherHost, s.hostID, k.HostID)
	}
	k.HostID = s.hostID // A replacement on the dead node's address takes that node's.
	if s.mode != wire.Normal {
		return nil
	}
	if !k.wasNormal() {
		k.Normal, k.Tokens, k.AuthFactor = time.Now().Unix(), s.tokens, s.authFactor
		k.Unbuilt = !k.Founder && s.authFactor == 0
		own, _ := s.node(s.hostID)
		k.OwnTokens = own.Tokens
	}
	// A token that has left may well come back, since the server's choice of them is not random.
	k.Tokens = common(k.Tokens, s.tokens)
	// A server that is Normal before it was given any Decommission has stayed.
	k.Leaving = k.Leaving && askedToLeave
	return nil
}
