package agent

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"maps"
	"net"
	"net/http"
	"slices"
	"time"

	"theseus.dev/theseus/internal/version"
)

const (
	// Protocol changes when an operator would misread an agent of the version before.
	Protocol = 1
	// InfoPath is where every agent serves its Info.
	InfoPath = "/v1/info"
)

// Info says what an agent is and what it can do.
type Info struct {
	Protocol int    `json:"protocol"`
	Version  string `json:"version"`
	// Capabilities lists the paths that it serves beside ReadyPath and InfoPath.
	Capabilities []string `json:"capabilities"`
}

// API is what an agent answers over HTTP.
type API struct {
	ControlPassword string
	// Ready returns why the server should get no clients. Anyone may read the reason.
	Ready func(context.Context) error
	// Reads and Orders hold the engine's own handlers of GET and of POST, by path.
	Reads, Orders map[string]http.Handler
}

// Listen serves the API at the address until stop is called.
func (a API) Listen(address string) (stop func(), err error) { return Listen(address, a.Handler()) }

// Listen serves HTTP at the address until stop is called.
func Listen(address string, handler http.Handler) (stop func(), err error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, err
	}
	server := &http.Server{
		Handler:        handler,
		ReadTimeout:    5 * time.Second,
		IdleTimeout:    time.Minute,
		MaxHeaderBytes: 8 << 10,
	}
	go func() { _ = server.Serve(listener) }()
	return func() {
		_ = server.Close()
		_ = listener.Close() // Serve may not have taken it over yet.
	}, nil
}

// Handler routes the API's requests.
func (a API) Handler() http.Handler {
	info := Info{Protocol, version.Version, append(slices.Sorted(maps.Keys(a.Reads)), slices.Sorted(maps.Keys(a.Orders))...)}
	guarded := http.NewServeMux()
	guarded.Handle("GET "+InfoPath, JSON(func(context.Context) (Info, error) { return info, nil }))
	for path, handler := range a.Reads {
		guarded.Handle("GET "+path, handler)
	}
	for path, handler := range a.Orders {
		guarded.Handle("POST "+path, handler)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+ReadyPath, a.serveReady)
	mux.Handle("/", a.guard(guarded))
	return mux
}

func (a API) serveReady(w http.ResponseWriter, r *http.Request) {
	if err := a.Ready(r.Context()); err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
	}
}

// guard compares digests, so that not even the password's length shows in the time it takes.
func (a API) guard(next http.Handler) http.Handler {
	password, token := sha256.Sum256([]byte("Bearer "+a.ControlPassword)), sha256.Sum256([]byte("Bearer "+Token(a.ControlPassword)))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got := sha256.Sum256([]byte(r.Header.Get("Authorization")))
		if subtle.ConstantTimeCompare(got[:], password[:])|subtle.ConstantTimeCompare(got[:], token[:]) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "the control password is needed", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// JSON answers with what read returns.
func JSON[T any](read func(context.Context) (T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		value, err := read(r.Context())
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(value)
	})
}

// Order hands the JSON of a request to take.
func Order[T any](take func(context.Context, T) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var order T
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, longestOrder)).Decode(&order); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		} else if err := take(r.Context(), order); err != nil {
			http.Error(w, err.Error(), http.StatusConflict)
		}
	})
}
