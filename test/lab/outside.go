package lab

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// balancerSubnet has the addresses that a test may give to Services of type LoadBalancer.
	balancerSubnet = "10.80.0.0/24"
	// outsiderMark is on the sockets for which the hub has no route to pods or to cluster IPs.
	outsiderMark = 7
)

func outsiderRules() (commands []string) {
	for _, subnet := range []string{podSubnet, serviceSubnet} {
		commands = append(commands, fmt.Sprintf("rule add fwmark %d to %s unreachable", outsiderMark, subnet))
	}
	return commands
}

// BalancerIP is the nth address, from 1 to 254, that the control plane's kube-proxy serves once a Service's status has it.
func BalancerIP(n int) string { return fmt.Sprintf("10.80.0.%d", n) }

// DialFromOutside connects as a client that can reach only nodes and load balancers. The caller must run in the lab.
func DialFromOutside(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{Control: func(_, _ string, socket syscall.RawConn) (err error) {
		failure := socket.Control(func(fd uintptr) { err = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_MARK, outsiderMark) })
		return cmp.Or(failure, err)
	}}
	return dialer.DialContext(ctx, network, address)
}
