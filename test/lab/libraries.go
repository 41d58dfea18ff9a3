package lab

import (
	"debug/elf"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"theseus.dev/theseus/hack/image"
)

// librariesOf returns the dynamic loader and the shared libraries that the layers' programs need.
// They come from beside each program, or else from the root file system at base; never from the host.
func librariesOf(base string, layers []image.Layer) (image.Layer, error) {
	system, err := filepath.Glob(filepath.Join(base, "usr/lib/*-linux-gnu"))
	if err != nil {
		return nil, err
	}
	found := image.Layer{}
	for _, layer := range layers {
		for _, file := range layer {
			if file.Source == "" {
				continue
			}
			search := append([]string{filepath.Join(filepath.Dir(file.Source), "../lib")}, system...)
			if err := addLibraries(found, file.Source, search); err != nil {
				return nil, err
			}
		}
	}
	return found, nil
}

func addLibraries(found image.Layer, program string, search []string) error {
	paths, err := needs(program)
	if err != nil {
		return fmt.Errorf("reading %s: %w", program, err)
	}
	for _, path := range paths {
		if _, ok := found[path]; ok {
			continue
		}
		source, ok := findIn(search, filepath.Base(path))
		if !ok {
			return fmt.Errorf("%s needs %s, which is not in %s", program, filepath.Base(path), strings.Join(search, " or "))
		}
		found[path] = image.Program(source)
		if err := addLibraries(found, source, search); err != nil {
			return err
		}
	}
	return nil
}

// needs returns the paths in an image of what a program loads.
func needs(program string) ([]string, error) {
	file, err := elf.Open(program)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	// The first section is reserved, but in conda-forge's Go programs it has been overwritten.
	if len(file.Sections) > 0 {
		file.Sections[0].Type = elf.SHT_NULL
	}
	paths, err := file.ImportedLibraries()
	if err != nil {
		return nil, err
	}
	for i, name := range paths {
		paths[i] = "/usr/lib/" + name
	}
	// conda-forge's Go programs name a loader even where they use no library.
	for _, segment := range file.Progs {
		if segment.Type == elf.PT_INTERP {
			loader, err := io.ReadAll(segment.Open())
			return append(paths, strings.TrimRight(string(loader), "\x00")), err
		}
	}
	return paths, nil
}

func findIn(dirs []string, name string) (string, bool) {
	for _, dir := range dirs {
		if path := filepath.Join(dir, name); exists(path) {
			return path, true
		}
	}
	return "", false
}
