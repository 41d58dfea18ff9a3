package engine

import (
	"errors"
	"net/netip"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"theseus.dev/theseus/api/v1alpha1"
)

// Adoption is what the controller must know of spec.adopt.
type Adoption struct {
	v1alpha1.AdoptedLogin
	// Lasting is true if the old cluster stays, and shares its users with the members.
	Lasting bool
}

// IsHost tells a DNS name or an IP address.
func IsHost(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil || len(validation.IsDNS1123Subdomain(strings.ToLower(strings.TrimSuffix(text, ".")))) == 0
}

// ValidateLogin judges that of spec.adopt.
func ValidateLogin(login v1alpha1.AdoptedLogin) error {
	if login.Username != "" && login.PasswordSecret == nil {
		return errors.New("spec.adopt.passwordSecret: a username needs a password: give one, or remove the username")
	}
	return nil
}
