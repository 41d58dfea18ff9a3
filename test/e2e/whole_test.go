//go:build e2e

package e2e

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/valkey-io/valkey-go"
	corev1 "k8s.io/api/core/v1"

	"theseus.dev/theseus/internal/kube"
)

// peer is a line of CLUSTER NODES.
type peer struct {
	id, ip, follows, link string
	flags, slots          []string
}

// awaitWhole goes by the servers' own word first, since status may not have noticed a fault yet.
func (c *cluster) awaitWhole() {
	c.t.Helper()
	var flaw error
	defer func() {
		if flaw != nil {
			c.t.Log(flaw)
		}
	}()
	c.await("the cluster to be whole and Ready", func() bool {
		flaw = c.findFlaw()
		return flaw == nil && c.isSettled()
	})
}

func (c *cluster) findFlaw() error {
	c.t.Helper()
	pods, password := c.pods(), c.password(base)
	if want := int(c.spec.Shards * (1 + *c.spec.ReplicasPerShard)); len(pods) != want {
		return fmt.Errorf("want %d pods, got %v", want, keys(pods))
	}
	shardAt := map[string]string{}
	for _, pod := range pods {
		shardAt[pod.Status.PodIP] = pod.Labels[kube.LabelGroup]
	}
	for member, pod := range pods {
		replies, err := c.inquire(pod, password, "cluster nodes", "cluster info", "info replication")
		if err != nil {
			return fmt.Errorf("%s: %w", member, err)
		}
		if flaw := flawOfServer(replies[0], replies[1]+replies[2], shardAt); flaw != "" {
			return fmt.Errorf("%s %s:\n%s", member, flaw, replies[0])
		}
	}
	return nil
}

func flawOfServer(table, info string, shardAt map[string]string) string {
	peers := parsePeers(table)
	switch {
	case len(peers) != len(shardAt):
		return fmt.Sprintf("knows %d nodes", len(peers))
	case strings.Contains(table, "["):
		return "has an open slot"
	case !strings.Contains(info, "cluster_state:ok"):
		return "does not serve"
	case strings.Contains(info, "master_link_status:down"):
		return "has no link to its primary"
	}
	for _, p := range peers {
		if flaw := flawOfPeer(p, peers, shardAt); flaw != "" {
			return "has a node at " + p.ip + " that " + flaw
		}
	}
	return ""
}

func flawOfPeer(p peer, peers map[string]peer, shardAt map[string]string) string {
	switch primary := peers[p.follows]; {
	case shardAt[p.ip] == "":
		return "is no member"
	case p.link != "connected" || slices.Contains(p.flags, "fail") || slices.Contains(p.flags, "fail?"):
		return "it does not reach"
	case len(p.slots) == 0 && (len(primary.slots) == 0 || shardAt[primary.ip] != shardAt[p.ip]):
		return "neither owns slots nor follows the primary of its shard"
	default:
		return ""
	}
}

func parsePeers(table string) map[string]peer {
	peers := map[string]peer{}
	// RESP3 puts the format before the text.
	for line := range strings.Lines(strings.TrimPrefix(table, "txt:")) {
		f := strings.Fields(line)
		ip, _, _ := strings.Cut(f[1], ":")
		peers[f[0]] = peer{id: f[0], ip: ip, flags: strings.Split(f[2], ","), follows: f[3], link: f[7], slots: f[8:]}
	}
	return peers
}

// inquire is ask for a server that may be down.
func (c *cluster) inquire(pod corev1.Pod, password string, commands ...string) ([]string, error) {
	if pod.Status.PodIP == "" {
		return nil, fmt.Errorf("%s has no address", pod.Name)
	}
	ctx, cancel := context.WithTimeout(c.ctx(), 2*time.Second)
	defer cancel()
	server, err := valkey.NewClient(valkey.ClientOption{
		InitAddress: []string{net.JoinHostPort(pod.Status.PodIP, "6379")}, Dialer: net.Dialer{Timeout: time.Second},
		Password: password, ForceSingleClient: true, DisableCache: true, DisableRetry: true,
	})
	if err != nil {
		return nil, err
	}
	defer server.Close()
	replies := make([]string, len(commands))
	for i, command := range commands {
		if replies[i], err = server.Do(ctx, server.B().Arbitrary(strings.Fields(command)...).Build()).ToString(); err != nil {
			return nil, err
		}
	}
	return replies, nil
}

func (c *cluster) nodeID(member string) string {
	c.t.Helper()
	return c.text(member, "cluster", "myid")
}

func (c *cluster) peersOf(member string) map[string]peer {
	c.t.Helper()
	return parsePeers(c.text(member, "cluster", "nodes"))
}

func (c *cluster) serves(member string) bool {
	c.t.Helper()
	return strings.Contains(c.text(member, "cluster", "info"), "cluster_state:ok")
}
