package agent

import (
	"cmp"
	"context"
	"io"
	"net"
	"strconv"
	"time"
)

// KeepUsualPort passes the usual port on to the announced one, if there is any. A server can announce only
// the port that it listens on, and Services and the operator still come to the usual one.
func (p Pod) KeepUsualPort(bind string, usual int) (stop func(), err error) {
	if p.AnnouncedPort == 0 {
		return func() {}, nil
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(bind, strconv.Itoa(usual)))
	if err != nil {
		return nil, err
	}
	server := net.JoinHostPort(cmp.Or(bind, "127.0.0.1"), strconv.Itoa(p.AnnouncedPort))
	life, end := context.WithCancel(context.Background())
	go func() {
		for life.Err() == nil {
			if client, err := listener.Accept(); err == nil {
				go forward(client, server)
			} else {
				Pause(life, acceptPause)
			}
		}
	}()
	return func() {
		end()
		_ = listener.Close()
	}, nil
}

// acceptPause lets a shortage of file descriptors pass.
const acceptPause = 100 * time.Millisecond

func forward(client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.(*net.TCPConn).CloseWrite() //nolint:forcetypeassert // it was dialled as such
	}()
	_, _ = io.Copy(client, server)
}
