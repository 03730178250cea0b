// Package bench holds the benchmarks of `make bench` and `make soak`, which run
// the built programs beside their peers on the real Codex and a scripted model.
package bench
