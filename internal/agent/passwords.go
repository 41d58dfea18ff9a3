package agent

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
)

// Token opens an agent's port and nothing else. That port has no TLS, so a cluster with TLS sends
// this in place of the control password.
func Token(controlPassword string) string { return derive(controlPassword, "agent") }

// ExporterPassword is that of the user who only reads figures.
func ExporterPassword(controlPassword string) string { return derive(controlPassword, "exporter") }

// ClosedPassword takes the place of the clients' while they are kept out.
func ClosedPassword(controlPassword string) string { return derive(controlPassword, "closed") }

func derive(controlPassword, purpose string) string {
	mac := hmac.New(sha256.New, []byte(controlPassword))
	mac.Write([]byte(purpose))
	return hex.EncodeToString(mac.Sum(nil))
}
