# Restarts the members of zone b every Sunday at three.
apiVersion: theseus.dev/v1alpha1
kind: Operation
metadata:
  name: cache-weekly-restart
spec:
  cluster: {kind: RedisCluster, name: cache}
  action: Restart
  zone: b
  schedule: "0 3 * * 0"
  timeZone: Europe/Athens
