package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// Object is an object of a repository. The zero value is one that is missing.
type Object struct {
	ID   string
	Type string // "blob", "tree", "commit" or "tag"
	Data []byte
	// Cut is whether the object is over the limit, and Data only its start.
	Cut bool
}

// cutBytes is the most that is kept of an object over the limit.
const cutBytes = 8 << 10

// Objects looks up names, such as an ID or "COMMIT:PATH", in one process. read
// must call next once for each name, and gets the objects in that order, one
// in memory at a time. A name with a line break or NUL is always missing.
func (c *Client) Objects(ctx context.Context, names []string, limit int64, read func(next func() (Object, error)) error) error {
	if len(names) == 0 {
		return read(func() (Object, error) { return Object{}, io.EOF })
	}
	var request strings.Builder
	for _, name := range names {
		if !strings.ContainsAny(name, "\n\r\x00") {
			request.WriteString(name)
		}
		request.WriteByte('\n')
	}
	return c.stream(ctx, strings.NewReader(request.String()), func(r *bufio.Reader) error {
		return read(func() (Object, error) { return readObject(r, limit) })
	}, "cat-file", "--batch", "--buffer")
}

// Lookup is [Client.Objects] for few enough names to hold them all.
func (c *Client) Lookup(ctx context.Context, names []string, limit int64) ([]Object, error) {
	objects := make([]Object, len(names))
	err := c.Objects(ctx, names, limit, func(next func() (Object, error)) (err error) {
		for i := 0; i < len(names) && err == nil; i++ {
			objects[i], err = next()
		}
		return err
	})
	return objects, err
}

var objectHeader = regexp.MustCompile(`^([0-9a-f]+) (blob|tree|commit|tag) (\d{1,18})\n$`)

func readObject(r *bufio.Reader, limit int64) (Object, error) {
	line, err := r.ReadString('\n')
	if err != nil {
		return Object{}, fmt.Errorf("reading an object: %w", err)
	}
	header := objectHeader.FindStringSubmatch(line)
	if header == nil {
		for _, absent := range []string{" missing\n", " ambiguous\n", " submodule\n"} {
			if strings.HasSuffix(line, absent) {
				return Object{}, nil
			}
		}
		return Object{}, malformed(line)
	}
	size, _ := strconv.ParseInt(header[3], 10, 64) // 18 digits fit
	object := Object{ID: header[1], Type: header[2], Cut: size > limit}
	keep := size
	if object.Cut {
		keep = min(limit, cutBytes)
	}
	object.Data = make([]byte, keep)
	if _, err = io.ReadFull(r, object.Data); err == nil {
		_, err = io.CopyN(io.Discard, r, size-keep+1) // a newline follows
	}
	if err != nil {
		return Object{}, fmt.Errorf("reading object %s: %w", object.ID, err)
	}
	return object, nil
}
