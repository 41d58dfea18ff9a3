package controller

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	// certificateLife is long because only the API server trusts it, and a webhook that fails open
	// would not show that it had expired.
	certificateLife = 100 * 365 * 24 * time.Hour
	trustPoll       = 30 * time.Second
)

// identity is the certificate that all replicas serve. It is kept in a Secret named like their Service.
type identity struct {
	client  client.Client
	api     client.Reader
	service client.ObjectKey
}

func (id identity) certificate(ctx context.Context) (tls.Certificate, error) {
	secret, err := id.secret(ctx)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("keeping the certificate in Secret %s: %w", id.service, err)
	}
	return tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
}

// secret makes the certificate if there is none. Of two replicas that try at once, one wins.
func (id identity) secret(ctx context.Context) (*corev1.Secret, error) {
	secret := &corev1.Secret{}
	if err := id.api.Get(ctx, id.service, secret); !apierrors.IsNotFound(err) {
		return secret, err
	}
	chain, key, err := cert.GenerateSelfSignedCertKeyWithOptions(cert.SelfSignedCertKeyOptions{
		Host: id.service.Name + "." + id.service.Namespace + ".svc", MaxAge: certificateLife,
	})
	if err != nil {
		return nil, err
	}
	err = id.client.Create(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: id.service.Namespace, Name: id.service.Name},
		Type:       corev1.SecretTypeTLS,
		Data:       map[string][]byte{corev1.TLSCertKey: chain, corev1.TLSPrivateKeyKey: key},
	})
	if client.IgnoreAlreadyExists(err) != nil {
		return nil, err
	}
	return secret, id.api.Get(ctx, id.service, secret)
}

// keepTrusted has the webhook's configuration trust the certificate, also after a tool has reset it.
func (id identity) keepTrusted(ctx context.Context, certificate tls.Certificate) {
	bundle := pem.EncodeToMemory(&pem.Block{Type: cert.CertificateBlockType, Bytes: certificate.Certificate[len(certificate.Certificate)-1]})
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := id.trust(ctx, bundle); err != nil && ctx.Err() == nil {
			log.FromContext(ctx).Error(err, "evictions are left to the disruption budgets")
		}
	}, trustPoll)
}

// trust adds to the bundle, since a replica that started before the Secret was lost serves another certificate.
func (id identity) trust(ctx context.Context, bundle []byte) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		var config admissionv1.ValidatingWebhookConfiguration
		if err := id.api.Get(ctx, client.ObjectKey{Name: id.service.Name}, &config); err != nil {
			return err
		}
		before := config.DeepCopy()
		for i := range config.Webhooks {
			if trusted := &config.Webhooks[i].ClientConfig.CABundle; !bytes.Contains(*trusted, bundle) {
				*trusted = append(*trusted, bundle...)
			}
		}
		if equality.Semantic.DeepEqual(before, &config) {
			return nil
		}
		return id.client.Patch(ctx, &config, client.StrategicMergeFrom(before, client.MergeFromWithOptimisticLock{}))
	})
}
