package docs

import (
	"net/url"
	"os"
	"path"
	"testing"
)

func TestLinksLeadSomewhere(t *testing.T) {
	for _, p := range readManual(t) {
		for _, link := range p.links {
			file, anchor := resolve(t, p, link)
			if file == "" {
				continue
			}
			if _, err := os.Stat(file); err != nil {
				t.Errorf("%s links to %s: %v", p.path, link, err)
			} else if anchor != "" && !readPage(t, file).anchors[anchor] {
				t.Errorf("%s links to %s, but %s has no such heading", p.path, link, file)
			}
		}
	}
}

func TestReadmeLeadsToEveryPage(t *testing.T) {
	pages := readManual(t)
	readme, linked := pages[0], map[string]bool{}
	for _, link := range readme.links {
		file, _ := resolve(t, readme, link)
		linked[file] = true
	}
	for _, p := range pages[1:] {
		if !linked[p.path] {
			t.Errorf("README.md has no link to %s", p.path)
		}
	}
}

// resolve returns no file for a link that leaves the repository.
func resolve(t *testing.T, from *page, link string) (file, anchor string) {
	target, err := url.Parse(link)
	must(t, err)
	switch {
	case target.IsAbs():
		return "", ""
	case target.Path == "":
		return from.path, target.Fragment
	}
	return path.Join(path.Dir(from.path), target.Path), target.Fragment
}
