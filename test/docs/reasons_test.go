package docs

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestStatusPageHasEveryReasonAndNoOther(t *testing.T) {
	t.Chdir("../..")
	if diff := cmp.Diff(declaredReasons(t), listedReasons(t)); diff != "" {
		t.Errorf("-code +docs/status.md:\n%s", diff)
	}
}

// An Operation's or a Backup's conditions have its phase as their reason.
var reasonTypes = []string{"Reason", "plan.Reason", "OperationPhase"}

// declaredReasons reads the source, since most of the constants are not exported.
func declaredReasons(t *testing.T) []string {
	reasons := map[string]bool{}
	for _, path := range slices.Concat(filesUnder(t, "api", ".go"), filesUnder(t, "internal", ".go")) {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		must(t, err)
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.ValueSpec)
			if !ok || spec.Type == nil || !slices.Contains(reasonTypes, types.ExprString(spec.Type)) {
				continue
			}
			for _, value := range spec.Values {
				if reason, err := strconv.Unquote(types.ExprString(value)); err == nil {
					reasons[reason] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(reasons))
}

var quoted = regexp.MustCompile("`(\\w+)`")

// listedReasons reads the first column of each table whose first column is Reason.
func listedReasons(t *testing.T) []string {
	reasons := map[string]bool{}
	for paragraph := range strings.SplitSeq(string(read(t, "docs/status.md")), "\n\n") {
		if !strings.HasPrefix(paragraph, "| Reason |") {
			continue
		}
		for row := range strings.Lines(paragraph) {
			first, _, _ := strings.Cut(strings.TrimPrefix(row, "|"), "|")
			for _, match := range quoted.FindAllStringSubmatch(first, -1) {
				reasons[match[1]] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(reasons))
}
