package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"theseus.dev/theseus/internal/credentials"
)

// direct takes no proxy from the environment and follows no redirect: a request holds a password.
var direct = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

const (
	longestAnswer = 16 << 20
	longestOrder  = 1 << 20
)

// Get reads a path of the agent at host:port.
func Get[T any](ctx context.Context, address, path, bearer string) (T, error) {
	var value T
	body, err := exchange(ctx, http.MethodGet, address, path, bearer, nil)
	if err == nil {
		err = json.Unmarshal(body, &value)
	}
	return value, err
}

// Post gives an order to the agent at host:port.
func Post[T any](ctx context.Context, address, path, bearer string, order T) error {
	body, err := json.Marshal(order)
	if err != nil {
		return err
	}
	_, err = exchange(ctx, http.MethodPost, address, path, bearer, bytes.NewReader(body))
	return err
}

// Borrow asks for something that the agent keeps until ctx is done. The context that it returns ends if the agent stops doing so.
func Borrow[T any](ctx context.Context, address, path, bearer string) (value T, lent context.Context, err error) {
	response, err := send(ctx, http.MethodPost, address, path, bearer, nil) //nolint:bodyclose // the end of ctx closes it
	if err != nil {
		return value, nil, err
	}
	if response.StatusCode == http.StatusNotFound {
		return value, nil, errors.New("its agent is too old for that: run `theseus restart` once")
	} else if response.StatusCode != http.StatusOK {
		_, err := readAnswer(response)
		return value, nil, err
	}
	lent, end := context.WithCancelCause(ctx)
	err = json.NewDecoder(io.LimitReader(response.Body, longestAnswer)).Decode(&value)
	go func() {
		_, _ = io.Copy(io.Discard, response.Body)
		end(cmp.Or(ctx.Err(), errors.New("the member stopped while it was being read")))
	}()
	return value, lent, err
}

func send(ctx context.Context, method, address, path, bearer string, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, "http://"+address+path, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+bearer)
	return direct.Do(request)
}

func exchange(ctx context.Context, method, address, path, bearer string, body io.Reader) ([]byte, error) {
	response, err := send(ctx, method, address, path, bearer, body)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return readAnswer(response)
}

func readAnswer(response *http.Response) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, longestAnswer))
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the agent answered %s: %.500s", response.Status, bytes.TrimSpace(body))
	}
	return body, err
}

// AnswerTime is all that one hung member costs a pass.
const AnswerTime = 3 * time.Second

// Client reaches the agents of one cluster by their pods' addresses.
type Client struct {
	Token string
	Port  int
}

// NewClient returns one for agents in pods.
func NewClient(controlPassword string) Client {
	return Client{Token: Token(controlPassword), Port: Port}
}

// Receipt asks which credentials the server has.
func (c Client) Receipt(ctx context.Context, ip string) (credentials.Receipt, error) {
	return Ask[credentials.Receipt](ctx, c, ip, ReceiptPath, AnswerTime)
}

// Ask is Get within a time limit.
func Ask[T any](ctx context.Context, c Client, ip, path string, limit time.Duration) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return Get[T](ctx, net.JoinHostPort(ip, strconv.Itoa(c.Port)), path, c.Token)
}

// Tell is Post within AnswerTime.
func Tell[T any](ctx context.Context, c Client, ip, path string, order T) error {
	ctx, cancel := context.WithTimeout(ctx, AnswerTime)
	defer cancel()
	return Post(ctx, net.JoinHostPort(ip, strconv.Itoa(c.Port)), path, c.Token, order)
}
