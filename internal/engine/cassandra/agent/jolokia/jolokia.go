// Package jolokia reads attributes and calls operations of a JVM's MBeans, through its Jolokia agent.
package jolokia

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

const longestAnswer = 64 << 20

// direct takes no proxy from the environment. It keeps no connection, since an operation cannot
// be sent again when one turns out to have been closed.
var direct = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// ErrNoAnswer marks a request of which the outcome is unknown.
var ErrNoAnswer = errors.New("the server does not answer")

// Client talks to one JVM.
type Client struct{ Address, User, Password string }

// Request is one read or call, and where its value goes.
type Request struct {
	Type      string `json:"type"`
	MBean     string `json:"mbean"`
	Attribute string `json:"attribute,omitempty"`
	Operation string `json:"operation,omitempty"`
	Arguments []any  `json:"arguments,omitempty"`

	decode   func(json.RawMessage) error
	optional bool
}

// Optional returns a request whose failure only leaves its value as it was.
func (r Request) Optional() Request {
	r.optional = true
	return r
}

// Read asks for an attribute.
func Read[T any](into *T, mbean, attribute string) Request {
	return Request{Type: "read", MBean: mbean, Attribute: attribute, decode: decoder(into)}
}

// Call asks for the value of an operation. One that is overloaded needs its signature.
func Call[T any](into *T, mbean, operation string, arguments ...any) Request {
	request := Run(mbean, operation, arguments...)
	request.decode = decoder(into)
	return request
}

// Run is Call for an operation whose value is of no use.
func Run(mbean, operation string, arguments ...any) Request {
	return Request{Type: "exec", MBean: mbean, Operation: operation, Arguments: arguments}
}

func decoder[T any](into *T) func(json.RawMessage) error {
	return func(value json.RawMessage) error { return json.Unmarshal(value, into) }
}

// Do sends the requests as one, and returns the first failure. Only ctx limits the wait.
func (c Client) Do(ctx context.Context, requests ...Request) error {
	if len(requests) == 0 {
		return nil
	}
	body, err := json.Marshal(requests)
	if err != nil {
		return err
	}
	if body, err = c.post(ctx, body); err != nil {
		return err
	}
	return decode(body, requests)
}

func (c Client) post(ctx context.Context, body []byte) ([]byte, error) {
	url := "http://" + c.Address + "/jolokia/?includeStackTrace=false&includeRequest=false"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.SetBasicAuth(c.User, c.Password)
	request.Header.Set("Content-Type", "application/json")
	response, err := direct.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoAnswer, errors.Unwrap(err)) // The URL would tell nobody anything.
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the JMX bridge answered %s", response.Status)
	}
	if body, err = io.ReadAll(io.LimitReader(response.Body, longestAnswer)); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoAnswer, err)
	}
	return body, nil
}

func decode(body []byte, requests []Request) error {
	var answers []struct {
		Status int             `json:"status"`
		Value  json.RawMessage `json:"value"`
		Error  string          `json:"error"`
	}
	if err := json.Unmarshal(body, &answers); err != nil || len(answers) != len(requests) {
		return fmt.Errorf("the JMX bridge answered %.200q", body)
	}
	for i, request := range requests {
		name, _, _ := strings.Cut(request.Attribute+request.Operation, "(")
		failed := answers[i].Status != http.StatusOK
		if failed && !request.optional {
			return fmt.Errorf("%s: %s", name, answers[i].Error)
		}
		if failed || request.decode == nil {
			continue
		}
		if err := request.decode(answers[i].Value); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}
