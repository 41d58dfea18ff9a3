package main

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// An archiver starts an entry, and returns where its content goes.
type archiver func(fs.FileInfo) (io.Writer, error)

// writeArchive puts files at the top of a .zip or else a .tar.gz.
func writeArchive(path string, files ...string) error {
	out, err := os.Create(path)
	if err != nil {
		return err
	}
	write := writeTar
	if filepath.Ext(path) == ".zip" {
		write = writeZip
	}
	return errors.Join(write(out, files), out.Close())
}

func writeTar(out io.Writer, files []string) error {
	compressed := gzip.NewWriter(out)
	w := tar.NewWriter(compressed)
	err := addAll(files, func(info fs.FileInfo) (io.Writer, error) {
		// Not FileInfoHeader, which would record the builder's account.
		return w, w.WriteHeader(&tar.Header{Name: info.Name(), Size: info.Size(), Mode: int64(info.Mode().Perm()), ModTime: info.ModTime()})
	})
	return errors.Join(err, w.Close(), compressed.Close())
}

func writeZip(out io.Writer, files []string) error {
	w := zip.NewWriter(out)
	err := addAll(files, func(info fs.FileInfo) (io.Writer, error) {
		return w.CreateHeader(&zip.FileHeader{Name: info.Name(), Method: zip.Deflate, Modified: info.ModTime()})
	})
	return errors.Join(err, w.Close())
}

func addAll(files []string, start archiver) error {
	for _, path := range files {
		if err := add(path, start); err != nil {
			return err
		}
	}
	return nil
}

func add(path string, start archiver) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	entry, err := start(info)
	if err != nil {
		return err
	}
	_, err = io.Copy(entry, file)
	return err
}
