// Package skip says which changed files a review leaves out, and why.
//
// A change must not exempt itself, so a file is a lock file, generated or binary
// only if it was in the base revision and still is. A new file has no such past.
// It is skipped for a lock file's exact name, for the base's attributes, or for
// content that is plainly no source code, but never for a mark of its own.
package skip

// Reason is why a file is not reviewed, in the words that the user sees.
type Reason string

// None is the reason of a file that is reviewed.
const None Reason = ""

// The reasons for which a file is left out by rule.
const (
	Excluded     Reason = "excluded"
	Denied       Reason = "denied by Codex's permission profile"
	Outside      Reason = "outside what Codex may read"
	Secret       Reason = "untracked, and looks like a secret"
	EditedSecret Reason = "has unstaged edits, and looks like a secret"
	Encrypted    Reason = "encrypted in the repository"
	Filtered     Reason = "behind a git filter, which may have decrypted it"
	Submodule    Reason = "submodule or nested repository"
	Dependencies Reason = "untracked dependencies or build output"
	LockFile     Reason = "lock file"
	Generated    Reason = "generated"
	Binary       Reason = "binary"
	LargeFile    Reason = "stored in Git LFS"
)

// The reasons that leave a review incomplete.
const (
	TooLarge    Reason = "too large for one request"
	Unreadable  Reason = "cannot be read"
	NotFetched  Reason = "not fetched in this partial clone"
	OwnFilter   Reason = "behind a git filter that the change itself sets"
	OwnDenial   Reason = "denied by a permission profile that the change itself edits"
	AllIsDenied Reason = "denied, as is the whole project"
)

// Incomplete reports whether the file deserved a review that it did not get.
func (r Reason) Incomplete() bool {
	return r == TooLarge || r == Unreadable || r == NotFetched || r == OwnFilter || r == OwnDenial || r == AllIsDenied
}

// Denial reports whether the model may not even learn the file's name.
func (r Reason) Denial() bool {
	return r == Denied || r == Outside || r == OwnDenial || r == AllIsDenied
}

// Private reports whether the file was left out to keep its content from the model.
func (r Reason) Private() bool {
	return r.Denial() || r == Secret || r == EditedSecret || r == Encrypted || r == Filtered || r == OwnFilter
}
