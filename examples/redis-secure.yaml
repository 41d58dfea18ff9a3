# TLS, a password of your own, a limited user, a NetworkPolicy and metrics. First:
#   kubectl create secret generic sessions-passwords --from-file=password --from-file=shop
apiVersion: theseus.dev/v1alpha1
kind: RedisCluster
metadata:
  name: sessions
spec:
  image: valkey/valkey:9.1.0
  storage:
    size: 1Gi
  tls: {} # or {secretName: ...} for a certificate from cert-manager
  auth:
    passwordSecret: {name: sessions-passwords}
    users:
      - name: shop
        passwordSecret: {name: sessions-passwords, key: shop}
        rules: ~shop:* +@all -@dangerous
  networkPolicy:
    clients:
      - podSelector: {matchLabels: {app: shop}}
    scrapers:
      - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
  exporter:
    image: oliver006/redis_exporter:v1.99.0
    resources:
      limits: {memory: 64Mi}
