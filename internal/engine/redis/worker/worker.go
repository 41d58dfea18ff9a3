// Package redisworker backs up and restores a Redis or Valkey Cluster, from a pod of its own.
package redisworker

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"

	"theseus.dev/theseus/internal/backup"
	"theseus.dev/theseus/internal/credentials"
	"theseus.dev/theseus/internal/engine/redis/planner"
	"theseus.dev/theseus/internal/engine/redis/wire"
)

const dumpFile = "dump.rdb"

// Engine returns Redis's share of the tasks.
func Engine() backup.Engine {
	return backup.Engine{Name: "redis", Copy: copyShard, Fit: coverAllSlots, Check: check, Load: load}
}

// shard is what the manifest says of one. Its JSON is a stored format.
type shard struct {
	// Slots are ranges, with both ends. Only the keys of these belong to the backup.
	Slots    [][2]int      `json:"slots"`
	Software wire.Software `json:"software"`
	// Memory is what the server used, in bytes.
	Memory int64 `json:"memory"`
}

// loginAt takes a host, with or without its port.
func loginAt(job *backup.Job, host string) (wire.Login, error) {
	if _, _, err := net.SplitHostPort(host); err != nil {
		host = net.JoinHostPort(host, strconv.Itoa(wire.Port))
	}
	set, err := job.Pod.Credentials()
	return wire.Login{Address: host, User: wire.ControlUser, Password: job.Pod.ControlPassword, TLS: credentials.ClientConfig(set.Trusted(), job.ServerName)}, err
}

func dial(ctx context.Context, job *backup.Job, host string) (*wire.Conn, error) {
	login, err := loginAt(job, host)
	if err != nil {
		return nil, err
	}
	login.Bulk = true
	conn, err := wire.Dial(ctx, login)
	if err != nil {
		return nil, fmt.Errorf("connecting to %s: %w", host, err)
	}
	return conn, nil
}

func softwareOf(s wire.Software) planner.Software {
	return planner.Software{Product: planner.Product(s.Product), Version: s.Version, Format: s.Format}
}

// owner is a primary with slots, as a line of CLUSTER NODES has it.
type owner struct {
	address string
	myself  bool
	slots   [][2]int
}

var errOpenSlot = errors.New("a slot is on its way to another shard")

func readOwners(ctx context.Context, conn *wire.Conn) ([]owner, error) {
	text, err := conn.Do(ctx, "CLUSTER", "NODES").Text()
	if err != nil {
		return nil, err
	}
	return parseOwners(text)
}

func parseOwners(text string) (owners []owner, err error) {
	const slotsColumn = 8
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		if len(words) <= slotsColumn {
			continue
		}
		o := owner{myself: strings.Contains(words[2], "myself")}
		address, _, _ := strings.Cut(words[1], "@")
		if colon := strings.LastIndex(address, ":"); colon >= 0 {
			o.address = net.JoinHostPort(address[:colon], address[colon+1:])
		}
		for _, word := range words[slotsColumn:] {
			span, err := parseSpan(word)
			if err != nil {
				return nil, err
			}
			o.slots = append(o.slots, span)
		}
		owners = append(owners, o)
	}
	return owners, nil
}

func parseSpan(word string) (span [2]int, err error) {
	if strings.HasPrefix(word, "[") {
		return span, errOpenSlot
	}
	first, last, isRange := strings.Cut(word, "-")
	if !isRange {
		last = first
	}
	var errs [2]error
	span[0], errs[0] = strconv.Atoi(first)
	span[1], errs[1] = strconv.Atoi(last)
	if errors.Join(errs[:]...) != nil || !isSpan(span) {
		return span, fmt.Errorf("%.20q is not a range of slots", word)
	}
	return span, nil
}

func isSpan(span [2]int) bool {
	return 0 <= span[0] && span[0] <= span[1] && span[1] < planner.SlotCount
}

// slotMap says for each slot which of several holders has it, or -1. It refuses a slot that two have.
func slotMap(holders ...[][2]int) ([]int, error) {
	holderOf := make([]int, planner.SlotCount)
	for slot := range holderOf {
		holderOf[slot] = -1
	}
	for holder, spans := range holders {
		for _, span := range spans {
			if !isSpan(span) {
				return nil, fmt.Errorf("%v is not a range of slots", span)
			}
			for slot := span[0]; slot <= span[1]; slot++ {
				if holderOf[slot] >= 0 {
					return nil, fmt.Errorf("two shards have slot %d", slot)
				}
				holderOf[slot] = holder
			}
		}
	}
	return holderOf, nil
}
