package v1alpha1

import networkingv1 "k8s.io/api/networking/v1"

// SecuritySpec says who may log in to a database, and how they reach it.
// +kubebuilder:validation:XValidation:rule="has(self.tls) == has(oldSelf.tls)",fieldPath=".tls",reason=FieldValueForbidden,message="cannot be added or removed, since members with and without TLS cannot talk: make a new cluster, or delete this one with whenDeleted: Retain and make it again over its volumes"
type SecuritySpec struct {
	// Auth holds passwords and users. Changes are applied with no restart.
	// +optional
	// +kubebuilder:default={}
	Auth Auth `json:"auth,omitzero"`

	// TLS encrypts what clients and members send. With {}, Theseus issues the certificate.
	// +optional
	// +structType=atomic
	TLS *TLS `json:"tls,omitempty"`

	// NetworkPolicy closes the members to all but each other, the operator and those it names.
	// +optional
	// +structType=atomic
	NetworkPolicy *NetworkPolicy `json:"networkPolicy,omitempty"`
	// ExternalAccess lets clients connect from outside Kubernetes.
	// +optional
	ExternalAccess *ExternalAccess `json:"externalAccess,omitempty"`
}

// NetworkPolicy says who else may connect to the members.
type NetworkPolicy struct {
	// Clients may reach the database's port. By default they are the pods of the cluster's namespace.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Clients []networkingv1.NetworkPolicyPeer `json:"clients,omitempty"`

	// Scrapers may reach the exporter's port. By default they are the pods of the cluster's namespace.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Scrapers []networkingv1.NetworkPolicyPeer `json:"scrapers,omitempty"`
}

// Auth holds passwords and users.
type Auth struct {
	// PasswordSecret holds the default user's password. Without it, one is generated.
	// +optional
	PasswordSecret *SecretKey `json:"passwordSecret,omitempty"`

	// OverlapSeconds is the time that clients have to take up a new password or CA.
	// Until then the old one works too.
	// +optional
	// +kubebuilder:default=3600
	// +kubebuilder:validation:Minimum=1
	OverlapSeconds int32 `json:"overlapSeconds,omitempty"`

	// Users are logins with limited rights.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=64
	Users []User `json:"users,omitempty"`
}

// User is a login with limited rights.
type User struct {
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="self.matches('^[A-Za-z0-9][-A-Za-z0-9_.@]*$')",message="must be letters, digits and -_.@, starting with a letter or digit"
	// +kubebuilder:validation:XValidation:rule="self != 'default' && !self.startsWith('theseus')",message="default and the names that start with theseus are taken: choose another"
	Name string `json:"name"`

	// PasswordSecret holds the user's password.
	PasswordSecret SecretKey `json:"passwordSecret"`

	// Rules are ACL rules for commands, keys and channels, such as "~orders:* +@read".
	// The commands of @admin are never granted.
	// +kubebuilder:validation:MaxLength=2048
	// +kubebuilder:validation:XValidation:rule="self.matches('^[[:space:]]*(([-+~%&][!-~]+|all(keys|channels|commands))([[:space:]]+|$))+$')",message="must be ASCII rules for commands (+get, -@write), keys (~app:*, %R~app:*) and channels (&news): the password comes from passwordSecret, and selectors are not supported"
	Rules string `json:"rules"`
}

// SecretKey names one value of a Secret in the cluster's own namespace.
type SecretKey struct {
	Name SecretName `json:"name"`

	// +optional
	// +kubebuilder:default=password
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[-._a-zA-Z0-9]+$`
	Key string `json:"key,omitempty"`
}

// SecretName is the name of a Secret in the cluster's own namespace.
// +kubebuilder:validation:MaxLength=253
// +kubebuilder:validation:XValidation:rule="self.matches('^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$')",message="must be the bare name of a Secret in the cluster's own namespace"
type SecretName string

// TLS says where the members' certificate comes from.
type TLS struct {
	// SecretName names a Secret with tls.crt, tls.key and ca.crt, as cert-manager writes it.
	// Without it, Theseus keeps a CA for this cluster.
	// +optional
	SecretName SecretName `json:"secretName,omitempty"`
}
