package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// HubIP is where a test that runs in the lab can serve the pods.
const HubIP = hubIP

// Every machine has one cable, to the hub: a network namespace that routes between them and has
// no link to the host.
const (
	hubIP         = "10.77.0.254"
	machineSubnet = "10.77.0.0/24"
	podSubnet     = "10.78.0.0/16"
	serviceSubnet = "10.79.0.0/16"
	dnsIP         = "10.79.0.10"
)

// IP returns the machine's address.
func (m *Machine) IP() string {
	if m.Bare {
		return segmentIP(m.Number)
	}
	return fmt.Sprintf("10.77.0.%d", m.Number)
}

func (m *Machine) podSubnet() string { return fmt.Sprintf("10.78.%d.0/24", m.Number) }

// port is the hub's end of the machine's cable.
func (m *Machine) port() string { return fmt.Sprintf("m%d", m.Number) }

func (l *Lab) hub() string { return "/run/netns/" + l.id }

func (l *Lab) createHub(ctx context.Context) error {
	if err := run(exec.CommandContext(ctx, "ip", "netns", "add", l.id)); err != nil {
		return err
	}
	// Packets for a machine that is off go to a bridge with no ports, so senders hear nothing.
	err := configure(ctx, l.hub(),
		"link set lo up",
		"address add "+hubIP+"/32 dev lo",
		"link add void type bridge",
		"link set void arp off up",
		"route add "+machineSubnet+" dev void",
		"route add "+podSubnet+" dev void",
	)
	if err != nil {
		return err
	}
	if err := cmp.Or(configure(ctx, l.hub(), outsiderRules()...), l.createSegment(ctx)); err != nil {
		return err
	}
	return l.inHub(func() error { return os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("1"), 0) })
}

func (l *Lab) removeHub(ctx context.Context) error {
	if !exists(l.hub()) {
		return nil
	}
	return run(exec.CommandContext(ctx, "ip", "netns", "delete", l.id))
}

// plug connects the machine whose first process is pid.
func (m *Machine) plug(ctx context.Context, pid int) error {
	if m.Bare {
		return m.plugIntoSegment(ctx, pid)
	}
	via := " via " + m.IP() + " dev " + m.port()
	hub := []string{
		"link add " + m.port() + " type veth peer name eth0 netns " + strconv.Itoa(pid),
		"address add " + hubIP + " peer " + m.IP() + " dev " + m.port(),
		"link set " + m.port() + " up",
		"route add " + m.podSubnet() + via,
	}
	if m.isControlPlane() {
		hub = append(hub, "route add "+serviceSubnet+via, "route add "+balancerSubnet+via) // its kube-proxy serves the hub
	}
	if err := configure(ctx, m.lab.hub(), hub...); err != nil {
		return err
	}
	return configure(ctx, fmt.Sprintf("/proc/%d/ns/net", pid),
		"link set lo up",
		"address add "+m.IP()+"/32 dev eth0",
		"link set eth0 up",
		"route add default via "+hubIP+" dev eth0 onlink",
	)
}

func (m *Machine) unplug(ctx context.Context) error {
	if !m.plugged() {
		return nil
	}
	// The cable of a machine that has died goes by itself, at any moment.
	if err := configure(ctx, m.lab.hub(), "link delete "+m.port()); err != nil && m.plugged() {
		return err
	}
	return nil
}

func (m *Machine) plugged() bool {
	return m.lab.inHub(func() error {
		_, err := net.InterfaceByName(m.port())
		return err
	}) == nil
}

func configure(ctx context.Context, namespace string, commands ...string) error {
	return feed(exec.CommandContext(ctx, "nsenter", "--net="+namespace, "ip", "-batch", "-"), strings.Join(commands, "\n")+"\n")
}

// Partition silently drops all traffic between two sets of machines, their pods included, until
// [Lab.Heal]. Partitions add up and outlast a power cut. The caller still reaches both sides.
func (l *Lab) Partition(ctx context.Context, these, those []*Machine) error {
	if len(these) == 0 || len(those) == 0 {
		return errors.New("a partition needs a machine on each side")
	}
	if slices.ContainsFunc(slices.Concat(these, those), func(m *Machine) bool { return m.Bare }) {
		return errors.New("hosts share a segment, which cannot be partitioned")
	}
	return l.nft(ctx, fmt.Sprintf(`table ip partitions {
		chain forward {
			type filter hook forward priority 0
			iifname { %[1]s } oifname { %[2]s } drop
			iifname { %[2]s } oifname { %[1]s } drop
		}
	}`, ports(these), ports(those)))
}

// Heal ends every partition.
func (l *Lab) Heal(ctx context.Context) error {
	return l.nft(ctx, "add table ip partitions\ndelete table ip partitions")
}

func (l *Lab) nft(ctx context.Context, script string) error {
	return feed(l.Command(ctx, "nft", "-f", "-"), script+"\n")
}

func ports(machines []*Machine) string {
	var names []string
	for _, m := range machines {
		names = append(names, strconv.Quote(m.port()))
	}
	return strings.Join(names, ", ")
}

// Dial connects to an IP address in the lab, even from a process that is not on its network.
func (l *Lab) Dial(ctx context.Context, network, address string) (conn net.Conn, err error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil || net.ParseIP(host) == nil {
		// A name would be looked up on other threads, which are outside the lab.
		return nil, fmt.Errorf("dialing in the lab: %q is not an IP address and port", address)
	}
	err = l.inHub(func() error {
		conn, err = new(net.Dialer).DialContext(ctx, network, address)
		return err
	})
	return conn, err
}

// inHub calls do on a thread that is in the hub for that long.
func (l *Lab) inHub(do func() error) error {
	done := make(chan error, 1)
	go func() {
		runtime.LockOSThread()
		home, err := os.Open("/proc/thread-self/ns/net")
		if err != nil {
			done <- err
			return
		}
		defer func() { _ = home.Close() }()
		if err = enter(l.hub()); err == nil {
			err = do()
		}
		// A thread that cannot go back stays locked, and so is never used again.
		if unix.Setns(int(home.Fd()), unix.CLONE_NEWNET) == nil {
			runtime.UnlockOSThread()
		}
		done <- err
	}()
	return <-done
}

func enter(namespace string) error {
	f, err := os.Open(namespace)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	return os.NewSyscallError("setns", unix.Setns(int(f.Fd()), unix.CLONE_NEWNET))
}
