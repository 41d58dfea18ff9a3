package backup

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"
)

const (
	// Format changes when an older reader would misread a backup.
	Format = 1

	manifestName = "manifest.json"
	// longestManifest allows for a million files.
	longestManifest = 512 << 20
)

// Manifest is what makes a folder a backup. Its JSON is a stored format.
type Manifest struct {
	ID string `json:"id"`
	// Engine is the name of the cluster's, and Cluster its namespace/name.
	Engine  string    `json:"engine"`
	Cluster string    `json:"cluster"`
	Began   time.Time `json:"began"`
	Ended   time.Time `json:"ended"`
	// Recipient is the public key that every file is encrypted to, if they are.
	Recipient string `json:"recipient,omitempty"`
	Parts     []Part `json:"parts"`
}

// Part is what one member gave.
type Part struct {
	Member string `json:"member,omitempty"`
	// Server is the software that wrote the files, as in "Redis 8.8.0".
	Server string `json:"server"`
	// Details are the engine's own.
	Details json.RawMessage `json:"details,omitempty"`
	Files   []File          `json:"files"`
}

// File is one object of the bucket.
type File struct {
	// Name is its path among those of its part.
	Name string `json:"name"`
	// Key is where it lies, below the cluster's folder. That may be with an earlier backup.
	Key string `json:"key"`
	// Root goes before the cluster's folder, for a database that lays out the bucket its own way.
	Root string `json:"root,omitempty"`
	// Bytes and SHA256 are those of the object as it is stored.
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
	// Stamp tells an unchanged file from another of its name, without reading it.
	Stamp string `json:"stamp,omitempty"`
}

// Files lists those of all parts.
func (m Manifest) Files() (all []File) {
	for _, part := range m.Parts {
		all = append(all, part.Files...)
	}
	return all
}

// File finds one of the part's by its name.
func (p Part) File(name string) (File, error) {
	for _, f := range p.Files {
		if f.Name == name {
			return f, nil
		}
	}
	return File{}, fmt.Errorf("the manifest lists no %s", name)
}

// Bytes is all that a restore reads.
func (m Manifest) Bytes() (sum int64) {
	for _, f := range m.Files() {
		sum += f.Bytes
	}
	return sum
}

// DetailsOf reads what an engine has noted of a part.
func DetailsOf[T any](part Part) (details T, err error) {
	if err := json.Unmarshal(part.Details, &details); err != nil {
		return details, fmt.Errorf("reading the manifest's details of %s: %w", part.Member, err)
	}
	return details, nil
}

// check keeps whoever can write to the bucket from choosing where a restore reads and writes.
func (m Manifest) check() error {
	if len(m.Parts) == 0 {
		return errors.New("lists no data")
	}
	for _, f := range m.Files() {
		if !fs.ValidPath(f.Name) || !fs.ValidPath(f.Key) || (f.Root != "" && !fs.ValidPath(f.Root)) {
			return fmt.Errorf("names a file outside the backup: %.100q", f.Name)
		}
	}
	return nil
}
