// Package program holds what both programs need as processes: a version, and a
// context that ends when the process should.
package program

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
)

// version is stamped in by the linker for a release.
var version string

// Version returns the stamped version, else the one that the go command recorded.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}

// Context ends on an interrupt, a request to terminate, or when nobody reads
// stdout any more. Catching these is what gives the program time to end its
// children and remove its temporary files.
func Context() context.Context {
	ctx, stop := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // Under nohup, it must stay ignored.
		signal.Notify(signals, syscall.SIGHUP)
	}
	// SIGPIPE also comes from a child that closed its stdin, so it ends nothing.
	// Catching it turns a write to a closed stdout into an error.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		<-signals
		stop()
	}()
	go onStdoutClosed(stop)
	return ctx
}
