// Package docs holds the manual to the product: its manifests, its links and its list of reasons.
//
// A code block is a manifest if it is fenced as yaml, or begins with apiVersion or spec. One without
// an apiVersion is a fragment, and is laid as a JSON merge patch over an example: the one that its
// fence names, as in "yaml kubernetes.yaml", or else examples/redis.yaml. Manifests of other API
// groups are passed over, and so is a block that is fenced as "yaml values", for Helm.
package docs
