// Package credentials holds what servers accept and present, and changes it in steps between which
// no client is turned away. It does no I/O, and imports nothing of Kubernetes, for the agent's sake.
package credentials

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"time"
)

// Set is the credentials of one cluster. Its JSON is stored in a Secret, from which agents read it.
// Old agents live long, so no field may change its meaning.
type Set struct {
	// Edition changes whenever the servers must do something. Delivered is true once all have.
	Edition   string `json:"edition"`
	Delivered bool   `json:"delivered,omitempty"`

	// Client holds the passwords of the default user.
	Client Passwords `json:"client"`
	Users  []User    `json:"users,omitempty"`
	TLS    *TLS      `json:"tls,omitempty"`

	// Closed is true while a restore is to keep every client out.
	Closed bool `json:"closed,omitempty"`

	// Passwordless is true for servers that have no users.
	Passwordless bool `json:"passwordless,omitempty"`
	// Guest is the login to a cluster that is being adopted.
	Guest Login `json:"guest,omitzero"`
	// RoleSuffix ends the names of Theseus's users, in a database that another may share.
	RoleSuffix string `json:"roleSuffix,omitempty"`
}

// Login is a user with the password itself. Without that, none is sent.
type Login struct {
	User     string `json:"user"`
	Password string `json:"password,omitempty"`
}

// IsWhole is false for a set that has lost its passwords, with which a server would let anyone in.
func (s Set) IsWhole() bool { return s.Passwordless || len(s.Client) > 0 }

// User is a login beside the default one.
type User struct {
	Name      string    `json:"name"`
	Passwords Passwords `json:"passwords"`
	Rules     string    `json:"rules"`
	// ProvenRules were the last that all servers took. One that refuses Rules falls back on them.
	ProvenRules string `json:"provenRules,omitempty"`
}

// Passwords are all those with which one user may log in.
type Passwords []Password

// Password is known to the servers only by its hash.
type Password struct {
	SHA256 string `json:"sha256"`
	// Until is set once its successor works everywhere.
	Until time.Time `json:"until,omitzero"`
}

// NewPassword hashes a password.
func NewPassword(plain string) Password {
	sum := sha256.Sum256([]byte(plain))
	return Password{SHA256: hex.EncodeToString(sum[:])}
}

// Accept tells whether the password is among them.
func (ps Passwords) Accept(plain string) bool {
	return slices.Contains(ps.Hashes(), NewPassword(plain).SHA256)
}

// Hashes returns the hashes in hex.
func (ps Passwords) Hashes() []string {
	hashes := make([]string, len(ps))
	for i, p := range ps {
		hashes[i] = p.SHA256
	}
	return hashes
}

// TLS is the certificate that all members present, and whom they trust.
type TLS struct {
	Certificate
	// SwitchAt is when the certificate gives way to one from another CA.
	SwitchAt time.Time `json:"switchAt,omitzero"`
}

// Trusted returns the CAs in PEM, or nothing without TLS.
func (s Set) Trusted() string {
	if s.TLS == nil {
		return ""
	}
	return s.TLS.CA
}

// ConnectsLike tells that connections made with the other set are as good as new ones.
func (s Set) ConnectsLike(other Set) bool {
	showsCertificate := s.Guest != Login{} && s.TLS != nil
	return s.Trusted() == other.Trusted() && s.Guest == other.Guest && (!showsCertificate || s.TLS.Chain == other.TLS.Chain)
}

// JSON is the form in which the set is stored.
func (s Set) JSON() []byte {
	encoded, _ := json.Marshal(s) // plain data always encodes
	return encoded
}

// Parse is the inverse of JSON.
func Parse(stored []byte) (s Set, err error) {
	err = json.Unmarshal(stored, &s)
	return s, err
}

// Receipt says what an agent has made of its server.
type Receipt struct {
	Edition string `json:"edition"`
	// Refused says which part of that edition the server would not take.
	Refused string `json:"refused,omitempty"`
}
