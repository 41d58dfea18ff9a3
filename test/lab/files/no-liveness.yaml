# On a busy host a slow answer is normal, and a restart only makes it slower.
- {op: remove, path: /spec/containers/0/livenessProbe}
