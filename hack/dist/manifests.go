package main

import (
	"context"
	"os"
	"regexp"
	"strings"
)

const namespace = "theseus-system"

const installHeader = `# Installs or upgrades Theseus. The CRDs are near the size limit of a client-side apply, so:
#   kubectl apply --server-side -f install.yaml
# DO NOT delete by this file: its CRDs would take every database's pods with them. Use uninstall.yaml.
apiVersion: v1
kind: Namespace
metadata:
  name: ` + namespace + `
  labels: {pod-security.kubernetes.io/enforce: restricted}
`

const uninstallHeader = `# install.yaml without its Namespace and CRDs. This removes the operator, and no database:
#   kubectl delete -f uninstall.yaml
`

var helmTraces = regexp.MustCompile(`(?m)^(# Source| +helm\.sh/chart): .*\n`)

func (r release) writeManifests(ctx context.Context) error {
	if err := r.render(ctx, "install.yaml", installHeader, "crds.create=true"); err != nil {
		return err
	}
	return r.render(ctx, "uninstall.yaml", uninstallHeader, "crds.create=false")
}

// render drops Helm's labels, so that no tool takes the objects for those of a Helm release.
func (r release) render(ctx context.Context, file, header, values string) error {
	objects, err := r.runHelm(ctx, "template", "theseus", r.chartPath(), "--namespace", namespace, "--set", values)
	if err != nil {
		return err
	}
	objects = strings.ReplaceAll(helmTraces.ReplaceAllString(objects, ""), "managed-by: Helm", "managed-by: kubectl")
	return os.WriteFile(r.path(file), []byte(header+objects), 0o644)
}
