package paths

import (
	"fmt"
	"os"
)

// ReadSmall reads a regular file of at most limit bytes. It examines the file before it opens it, since a project
// can put a link to an endless one in its place. It applies no policy, so it is not for text that the model gets.
func ReadSmall(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() || info.Size() > limit {
		return nil, fmt.Errorf("it is not a regular file of at most %d MiB", limit>>20)
	}
	return os.ReadFile(path)
}
