package wire

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"github.com/valkey-io/valkey-go"
)

// Patience is how long a server may take over an ordinary command.
const Patience = 5 * time.Second

// Command is a command's name and its arguments.
type Command []string

// Login says where a server is and how to log in. An empty Network is TCP.
type Login struct {
	Network, Address string
	User, Password   string
	TLS              *tls.Config
	// Bulk is for a connection that carries data, and gives it larger buffers.
	Bulk bool
}

// Conn is one connection. It never dials again, so all its replies come from one process, and
// what was learned of that process holds for as long as it works. It is safe for concurrent use.
type Conn struct {
	client   valkey.Client
	socket   net.Conn
	password string
}

var errLost = errors.New("the connection was lost")

// Dial connects and logs in.
func Dial(ctx context.Context, login Login) (*Conn, error) {
	network := "tcp"
	if login.Network != "" {
		network = login.Network
	}
	socket, err := (&net.Dialer{Timeout: Patience}).DialContext(ctx, network, login.Address)
	if err != nil {
		return nil, err
	}
	c := &Conn{socket: socket, password: login.Password}
	defer context.AfterFunc(ctx, c.hangUp)()
	if login.TLS != nil {
		socket = tls.Client(socket, login.TLS) // The login brings the handshake about.
	}
	if c.client, err = valkey.NewClient(clientOptions(login, socket)); err != nil {
		c.Close()
		return nil, fmt.Errorf("logging in: %w", c.explain(ctx, err))
	}
	return c, nil
}

func clientOptions(login Login, socket net.Conn) valkey.ClientOption {
	var used atomic.Bool
	buffer := 1 << 10
	if login.Bulk {
		buffer = 32 << 10
	}
	return valkey.ClientOption{
		InitAddress: []string{login.Address},
		Username:    login.User,
		Password:    login.Password,
		DialCtxFn: func(context.Context, string, *net.Dialer, *tls.Config) (net.Conn, error) {
			if used.Swap(true) {
				return nil, errLost
			}
			return socket, nil
		},
		// Each call has its own deadline, so the library's pings and time-outs are set far off.
		Dialer:            net.Dialer{Timeout: Patience, KeepAlive: time.Minute},
		ForceSingleClient: true,
		PipelineMultiplex: -1,
		BlockingPipeline:  -1, // or a long pipeline would ask for a second connection
		AlwaysRESP2:       true,
		DisableCache:      true,
		DisableRetry:      true,
		ClientSetInfo:     valkey.DisableClientSetInfo,
		// The defaults cost over a megabyte a connection, and the operator has one for every member.
		RingScaleEachConn:   2,
		ReadBufferEachConn:  buffer,
		WriteBufferEachConn: buffer,
	}
}

// Close ends the connection without waiting for the server.
func (c *Conn) Close() {
	c.hangUp()
	if c.client != nil {
		c.client.Close()
	}
}

// RemoteAddress is the IP and port that the server was reached at.
func (c *Conn) RemoteAddress() string { return c.socket.RemoteAddr().String() }

func (c *Conn) hangUp() { _ = c.socket.Close() }

// Do sends one command.
func (c *Conn) Do(ctx context.Context, command ...string) Reply {
	return c.Pipeline(ctx, Patience, command)[0]
}

// Pipeline sends the commands together and returns a reply for each.
// Running out of patience ends the connection.
func (c *Conn) Pipeline(ctx context.Context, patience time.Duration, commands ...Command) []Reply {
	if len(commands) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	defer context.AfterFunc(ctx, c.hangUp)()

	built := make([]valkey.Completed, len(commands))
	for i, command := range commands {
		built[i] = c.client.B().Arbitrary(command...).Build()
	}
	replies := make([]Reply, len(commands))
	for i, result := range c.client.DoMulti(ctx, built...) {
		message, err := result.ToMessage()
		replies[i] = Reply{message, c.explain(ctx, err)}
	}
	return replies
}

// explain hides the password, since a server may quote a command's arguments in its error.
func (c *Conn) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if refusal, ok := valkey.IsValkeyErr(err); ok {
		if c.password == "" {
			return ServerError(refusal.Error())
		}
		return ServerError(strings.ReplaceAll(refusal.Error(), c.password, "***"))
	}
	if ctx.Err() != nil {
		return fmt.Errorf("no answer in time: %w", ctx.Err())
	}
	return err
}
