package driver

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"theseus.dev/theseus/internal/engine/redis/planner"
)

// table is one server's CLUSTER NODES.
type table struct {
	self *node
	// nodes holds, by ID, all but the handshakes.
	nodes map[string]*node
	// greeting holds the addresses with which a handshake is under way.
	greeting map[address]bool
	// open holds the slots that are marked as migrating or importing, one move each.
	open []planner.Move
}

type address struct {
	ip   string
	port int
}

// node is one line of a table.
type node struct {
	id       string
	address  address
	busPort  int
	hostname string
	// follows is empty for a primary, and for a replica whose primary the server does not know.
	follows string
	epoch   int64
	slots   planner.Slots

	myself, primary, suspected, handshake, connected bool
}

func parseTable(text string) (*table, error) {
	t := &table{nodes: map[string]*node{}, greeting: map[address]bool{}}
	for line := range strings.Lines(text) {
		if err := t.add(strings.Fields(line)); err != nil {
			return nil, fmt.Errorf("reading the node %.200q: %w", line, err)
		}
	}
	if t.self == nil {
		return nil, errors.New("the server does not list itself")
	}
	return t, nil
}

// add reads: id address flags primary ping pong epoch link slot...
func (t *table) add(fields []string) error {
	const firstSlot = 8
	if len(fields) < firstSlot {
		return errors.New("too few fields")
	}
	n := &node{id: fields[0], follows: strings.TrimPrefix(fields[3], "-"), connected: fields[7] == "connected"}
	n.setFlags(fields[2])
	var epochErr error
	n.epoch, epochErr = strconv.ParseInt(fields[6], 10, 64)
	if err := errors.Join(epochErr, n.setAddress(fields[1]), t.addSlots(n, fields[firstSlot:])); err != nil {
		return err
	}
	if n.handshake {
		t.greeting[n.address] = true
		return nil
	}
	t.nodes[n.id] = n
	if n.myself {
		t.self = n
	}
	return nil
}

func (n *node) setFlags(flags string) {
	for flag := range strings.SplitSeq(flags, ",") {
		switch flag {
		case "myself":
			n.myself = true
		case "master":
			n.primary, n.follows = true, ""
		case "fail", "fail?":
			n.suspected = true
		case "handshake":
			n.handshake = true
		}
	}
}

// setAddress reads ip:port@bus[,hostname[,...]], where an IPv6 address has no brackets.
func (n *node) setAddress(field string) (err error) {
	endpoint, rest, _ := strings.Cut(field, ",")
	n.hostname, _, _ = strings.Cut(rest, ",")
	endpoint, bus, _ := strings.Cut(endpoint, "@")
	n.busPort, _ = strconv.Atoi(bus) // without one, a MEET fails and says so
	colon := strings.LastIndexByte(endpoint, ':')
	if colon < 0 {
		return errors.New("no port")
	}
	n.address.ip = endpoint[:colon]
	n.address.port, err = strconv.Atoi(endpoint[colon+1:])
	return err
}

func (t *table) addSlots(n *node, fields []string) (err error) {
	var owned []string
	for _, field := range fields {
		if !strings.HasPrefix(field, "[") {
			owned = append(owned, field)
			continue
		}
		move, err := parseMark(n.id, strings.Trim(field, "[]"))
		if err != nil {
			return err
		}
		t.open = append(t.open, move)
	}
	n.slots, err = parseSlots(owned)
	return err
}

// parseMark reads slot->-target or slot-<-source.
func parseMark(self, mark string) (move planner.Move, err error) {
	slot, peer, migrating := strings.Cut(mark, "->-")
	move.From, move.To = self, peer
	if !migrating {
		slot, peer, _ = strings.Cut(mark, "-<-")
		move.From, move.To = peer, self
	}
	if peer == "" {
		return move, fmt.Errorf("%q marks no move", mark)
	}
	move.Slots, err = parseSlots([]string{slot})
	return move, err
}

// parseSlots reads words such as 7 and 10-20.
func parseSlots(words []string) (planner.Slots, error) {
	ranges := make([]planner.Range, len(words))
	for i, word := range words {
		low, high, isRange := strings.Cut(word, "-")
		if !isRange {
			high = low
		}
		first, firstErr := strconv.Atoi(low)
		last, lastErr := strconv.Atoi(high)
		if firstErr != nil || lastErr != nil || first > last || last >= planner.SlotCount {
			return nil, fmt.Errorf("%q is not a range of slots", word)
		}
		ranges[i] = planner.Range{First: first, Last: last}
	}
	return planner.NewSlots(ranges...), nil
}
