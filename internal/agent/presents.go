package agent

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/pem"
	"errors"

	"theseus.dev/theseus/internal/credentials"
)

// CheckPresents is needed because a server only logs a certificate that it cannot load.
func CheckPresents(ctx context.Context, address, chain string) error {
	ctx, cancel := context.WithTimeout(ctx, AnswerTime)
	defer cancel()
	leaf, _ := pem.Decode([]byte(credentials.OnlyCertificates(chain)))
	presents := false
	config := &tls.Config{
		InsecureSkipVerify: true, //nolint:gosec // the certificate is compared in full, and nothing is sent
		VerifyConnection: func(state tls.ConnectionState) error {
			if presents = leaf != nil && bytes.Equal(state.PeerCertificates[0].Raw, leaf.Bytes); !presents {
				return errors.New("the server has not taken the new certificate: see its log")
			}
			return nil
		},
	}
	conn, err := (&tls.Dialer{Config: config}).DialContext(ctx, "tcp", address)
	if err == nil {
		_ = conn.Close()
	}
	// The handshake may fail later, for lack of a client's certificate.
	if presents {
		return nil
	}
	return err
}
