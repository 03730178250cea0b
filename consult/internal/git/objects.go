package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"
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

// Blobs looks up many blobs, by ID, in one process. read must call next once for each, and gets them in that order.
// An object's Data is good only until the next is read. A blob that a partial clone lacks is missing, and no error.
func (r *Repo) Blobs(
	ctx context.Context, ids []string, limit int64, read func(next func() (Object, error)) error,
) error {
	if len(ids) == 0 {
		return read(func() (Object, error) { return Object{}, io.EOF })
	}
	if r.partial {
		var listed strings.Builder
		err := r.run(ctx, strings.NewReader(strings.Join(ids, "\n")), &listed,
			"rev-list", "--objects", "--missing=allow-any", "--ignore-missing", "--stdin")
		if err != nil {
			return err
		}
		present := map[string]string{}
		for id := range strings.FieldsSeq(listed.String()) {
			present[id] = id
		}
		ids = slices.Clone(ids)
		for i, id := range ids {
			ids[i] = present[id]
		}
	}
	buffer := make([]byte, 1<<20)
	return r.stream(ctx, strings.NewReader(strings.Join(ids, "\n")+"\n"), func(out *bufio.Reader) error {
		return read(func() (Object, error) { return readObject(out, limit, buffer) })
	}, "cat-file", "--batch", "--buffer")
}

func readObject(r *bufio.Reader, limit int64, buffer []byte) (Object, error) {
	line, err := r.ReadString('\n')
	if err != nil {
		return Object{}, fmt.Errorf("reading an object: %w", err)
	}
	header := strings.Fields(line)
	if len(header) > 0 && slices.Contains([]string{"missing", "ambiguous", "submodule"}, header[len(header)-1]) {
		return Object{}, nil
	} else if len(header) != 3 {
		return Object{}, malformed(line)
	}
	size, err := strconv.ParseInt(header[2], 10, 62)
	if err != nil || size < 0 {
		return Object{}, malformed(line)
	}
	object := Object{ID: header[0], Type: header[1], Cut: size > limit}
	keep := size
	if object.Cut {
		keep = min(limit, cutBytes)
	}
	if buffer == nil || keep > int64(len(buffer)) {
		buffer = make([]byte, keep)
	}
	object.Data = buffer[:keep]
	if _, err = io.ReadFull(r, object.Data); err == nil {
		_, err = r.Discard(int(size-keep) + 1) // a newline follows
	}
	if err != nil {
		return Object{}, fmt.Errorf("reading object %s: %w", object.ID, err)
	}
	return object, nil
}
