package docs

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// page is a Markdown file, as GitHub reads it.
type page struct {
	path    string
	anchors map[string]bool
	links   []string
	blocks  []block
}

type block struct {
	line  int
	fence []string
	text  string
}

// readManual moves to the top of the repository, and reads README.md and all of docs/.
func readManual(t *testing.T) []*page {
	t.Chdir("../..")
	pages := []*page{readPage(t, "README.md")}
	for _, path := range filesUnder(t, "docs", ".md") {
		pages = append(pages, readPage(t, path))
	}
	return pages
}

var htmlLink = regexp.MustCompile(`(?:src|href)="([^"]*)"`)

func readPage(t *testing.T, path string) *page {
	source := read(t, path)
	p := &page{path: path, anchors: map[string]bool{}}
	root := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	must(t, ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			p.note(node, source)
		}
		return ast.WalkContinue, nil
	}))
	return p
}

func (p *page) note(node ast.Node, source []byte) {
	switch n := node.(type) {
	case *ast.Heading:
		p.addAnchor(string(n.Lines().Value(source)))
	case *ast.Link:
		p.links = append(p.links, string(n.Destination))
	case *ast.Image:
		p.links = append(p.links, string(n.Destination))
	case *ast.HTMLBlock:
		for _, match := range htmlLink.FindAllSubmatch(n.Lines().Value(source), -1) {
			p.links = append(p.links, string(match[1]))
		}
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		if n.Lines().Len() == 0 {
			return
		}
		b := block{line: 1 + bytes.Count(source[:n.Lines().At(0).Start], []byte("\n")), text: string(n.Lines().Value(source))}
		if fenced, ok := n.(*ast.FencedCodeBlock); ok && fenced.Info != nil {
			b.fence = strings.Fields(string(fenced.Info.Value(source)))
		}
		p.blocks = append(p.blocks, b)
	}
}

var punctuation = regexp.MustCompile(`[^\pL\pN_ -]`)

// addAnchor follows GitHub, which numbers the headings that repeat.
func (p *page) addAnchor(heading string) {
	slug := strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
	anchor := slug
	for n := 1; p.anchors[anchor]; n++ {
		anchor = fmt.Sprintf("%s-%d", slug, n)
	}
	p.anchors[anchor] = true
}

func filesUnder(t *testing.T, folder, suffix string) (paths []string) {
	t.Helper()
	must(t, fs.WalkDir(os.DirFS("."), folder, func(path string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(path, suffix) {
			paths = append(paths, path)
		}
		return err
	}))
	if len(paths) == 0 {
		t.Fatalf("%s has no *%s", folder, suffix)
	}
	return paths
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
