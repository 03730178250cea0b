// Command pack is a step of `make dist`. It archives the directory that is its
// argument, as a zip for Windows and a tar.gz otherwise, and adds the archive's
// SHA-256 to checksums.txt beside it.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
)

func main() {
	if err := pack(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func pack(dir string) error {
	var archive bytes.Buffer
	var err error
	name := dir + ".tar.gz"
	if strings.Contains(filepath.Base(dir), "_windows_") {
		name = dir + ".zip"
		w := zip.NewWriter(&archive)
		err = errors.Join(w.AddFS(os.DirFS(dir)), w.Close())
	} else {
		compressed := gzip.NewWriter(&archive)
		w := tar.NewWriter(compressed)
		err = errors.Join(w.AddFS(os.DirFS(dir)), w.Close(), compressed.Close())
	}
	if err != nil {
		return err
	}
	checksums, err := os.OpenFile(filepath.Join(filepath.Dir(dir), "checksums.txt"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(checksums, "%x  %s\n", sha256.Sum256(archive.Bytes()), filepath.Base(name))
	return errors.Join(err, checksums.Close(), os.WriteFile(name, archive.Bytes(), 0o644))
}
