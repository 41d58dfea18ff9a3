package backup

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"gocloud.dev/blob"
)

// WriteDocument stores a small value with its checksum, and never encrypted.
func WriteDocument[T any](ctx context.Context, s *Store, key string, content T) error {
	encoded, err := wrap(content)
	if err != nil {
		return err
	}
	return s.explain(s.bucket.WriteAll(ctx, s.Path(File{Key: key}), encoded, &blob.WriterOptions{ContentType: "application/json"}))
}

// ReadDocument is the inverse of WriteDocument.
func ReadDocument[T any](ctx context.Context, s *Store, key string) (content T, err error) {
	f := File{Key: key}
	reader, err := s.open(ctx, f)
	if err != nil {
		return content, err
	}
	defer reader.Close()
	if reader.Size() > longestManifest {
		return content, fmt.Errorf("%s has %d bytes, and the limit is %d", s.Path(f), reader.Size(), longestManifest)
	}
	stored, err := io.ReadAll(reader)
	if err != nil {
		return content, err
	}
	if content, err = unwrap[T](stored); err != nil {
		return content, &unreadableError{fmt.Errorf("%s %w", s.Path(f), err)}
	}
	return content, nil
}

// unreadableError is for a document that has been read whole, so that another try would not help.
type unreadableError struct{ error }

// envelope guards a document as a manifest guards its files.
type envelope struct {
	Format int `json:"format"`
	// SHA256 is that of Content, without its white space.
	SHA256  string          `json:"sha256"`
	Content json.RawMessage `json:"content"`
}

var errDamaged = errors.New("is damaged: it does not match its checksum")

func wrap[T any](content T) ([]byte, error) {
	encoded, err := json.Marshal(content)
	if err != nil {
		return nil, err
	}
	return json.MarshalIndent(envelope{Format, fmt.Sprintf("%x", sha256.Sum256(encoded)), encoded}, "", " ")
}

// unwrap's errors complete a sentence that begins with the document's name.
func unwrap[T any](stored []byte) (content T, err error) {
	var e envelope
	var compact bytes.Buffer
	switch err := json.Unmarshal(stored, &e); {
	case e.Format > Format:
		return content, fmt.Errorf("has format %d, and this release of Theseus reads up to %d: upgrade Theseus", e.Format, Format)
	case err != nil, e.Format < 1, json.Compact(&compact, e.Content) != nil, fmt.Sprintf("%x", sha256.Sum256(compact.Bytes())) != e.SHA256:
		return content, errDamaged
	}
	if err := json.Unmarshal(e.Content, &content); err != nil {
		return content, fmt.Errorf("cannot be read: %w", err)
	}
	return content, nil
}
