package access

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// The expressions are compiled on first use, which keeps them out of the server's start.
var (
	secretName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)^(` +
			`\.env([._ -].*)?|\.envrc|\.dev\.vars(\..*)?|[._]netrc|\.npmrc|\.pypirc|\.pgpass|` +
			`\.htpasswd|\.git-credentials|\.my\.cnf|\.s3cfg|\.vault-token|` +
			`id_(rsa|dsa|ecdsa|ed25519)([_-][\w-]*)?|\.?credentials|kubeconfig|` +
			`(auth|\.?credentials|\.?secrets?|(client[_-]secret|service[_-]?account).*)\.json|` +
			`(\.?credentials|\.?secrets?)\.(ya?ml|toml|ini|txt)|` +
			`.*\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate))$`)
	})
	// copyMark matches what editors, file managers and people add to the name of a copy.
	copyMark = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\.?#|copy of )|[~#]$|` +
			`[._-](~?\d[\d_-]*|bak|backup|old|orig|save|saved|tmp|temp|copy|prev|sw[a-p]|un)$|` +
			`( - copy| copy|[._-](bak|backup|old|orig|copy)| ?\(\d+\)| \d+)(?P<extension>\.\w+)?$`)
	})
)

// LooksSecret reports whether a file's name is that of a secret, or of a copy
// of one. A template, such as .env.example, is not.
func LooksSecret(path string) bool {
	path = "/" + strings.ToLower(filepath.ToSlash(path))
	cut := strings.LastIndexByte(path, '/')
	dir, name := path[:cut+1], path[cut+1:]
	for _, template := range []string{"example", "sample", "template", "dist"} {
		if stem, ok := strings.CutSuffix(name, template); ok && strings.TrimRight(stem, "._-") != stem {
			return false
		}
	}
	for _, vault := range []string{"/.ssh/", "/.gnupg/", "/.aws/"} {
		if strings.Contains(dir, vault) {
			return true
		}
	}
	for {
		// Vim hides its copy of a file behind a dot.
		if secretName().MatchString(name) || strings.HasPrefix(name, ".") && secretName().MatchString(name[1:]) ||
			strings.HasSuffix(dir+name, "/.kube/config") || strings.HasSuffix(dir+name, "/.docker/config.json") {
			return true
		}
		original := copyMark().ReplaceAllString(name, "$extension")
		if original == name {
			return false
		}
		name = original
	}
}
