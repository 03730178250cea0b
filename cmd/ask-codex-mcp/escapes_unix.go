//go:build unix

package main

import "os"

// enableEscapes reports whether a terminal obeys escape sequences.
func enableEscapes(*os.File) bool { return os.Getenv("TERM") != "dumb" }
