package driver

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/engine/redis/wire"
)

// session is the connections to one server process, with what cannot change while it runs.
type session struct {
	*wire.Conn
	login    wire.Login
	software planner.Software
	// searched is the replication history in which the server was found to have no stray keys.
	searched string

	mu    sync.Mutex
	lanes []*wire.Conn
}

func (d *Driver) connect(ctx context.Context, target Target) (*session, error) {
	login := d.login(target)
	conn, err := wire.Dial(ctx, login)
	if err != nil {
		return nil, err
	}
	software, err := wire.ReadSoftware(ctx, conn)
	if wire.Said(err, "MASTERDOWN") && !target.foreign {
		// A replica that is set not to serve stale data dumps nothing while its link is down.
		var catalog *wire.Catalog
		if catalog, err = d.catalogs.fetch(ctx, target); err == nil {
			software = catalog.Software
		}
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return &session{Conn: conn, login: login, software: planned(software)}, nil
}

func planned(s wire.Software) planner.Software {
	return planner.Software{
		Product:   planner.Product(s.Product),
		Version:   s.Version,
		Format:    s.Format,
		Migration: planner.Migration(s.Migration),
	}
}

// openLanes returns n more connections to the node with that ID.
func (s *session) openLanes(ctx context.Context, id string, n int) ([]*wire.Conn, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.lanes) < n {
		lane, err := dialNode(ctx, s.login, id)
		if err != nil {
			return nil, err
		}
		s.lanes = append(s.lanes, lane)
	}
	return slices.Clone(s.lanes[:n]), nil
}

func dialNode(ctx context.Context, login wire.Login, id string) (*wire.Conn, error) {
	conn, err := wire.Dial(ctx, login)
	if err != nil {
		return nil, err
	}
	found, err := conn.Do(ctx, "CLUSTER", "MYID").Text()
	if err == nil && found != id {
		err = fmt.Errorf("another node has taken the address %s", login.Address)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

func (s *session) closeLanes() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, lane := range s.lanes {
		lane.Close()
	}
	s.lanes = nil
}

func (s *session) close() {
	s.closeLanes()
	s.Close()
}
