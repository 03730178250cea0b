package codex

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
)

// maxLineBytes limits one event of Codex's, and so one answer.
const maxLineBytes = 64 << 20

var errLongLine = fmt.Errorf("a line is over the limit of %d MiB", maxLineBytes>>20)

// lines yields each line of r, valid until the next. Unlike a bufio.Scanner it
// takes linear time on a long line that arrives in small pieces.
func lines(r io.Reader) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		reader := bufio.NewReaderSize(r, 32<<10)
		var line []byte
		for {
			chunk, err := reader.ReadSlice('\n')
			if line = append(line, chunk...); len(line) > maxLineBytes {
				yield(nil, errLongLine)
				return
			}
			if errors.Is(err, bufio.ErrBufferFull) {
				continue
			}
			if len(line) > 0 && !yield(line, nil) || err != nil {
				return
			}
			line = line[:0]
		}
	}
}
