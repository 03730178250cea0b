package consult

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/access"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/codex"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/config"
	"github.com/ask-codex-mcp/ask-codex-mcp/consult/internal/paths"
	"github.com/ask-codex-mcp/ask-codex-mcp/schema"
)

// plan is all that is settled about a call before it runs. It is a value, and never changes.
type plan struct {
	settings Settings
	// dir is where the call's relative paths start.
	dir string
	// project is the directory around dir that may be read. It is empty if nobody chose one.
	project     string
	includeDirs []string
	// thread is the one that the call resumes, if any.
	thread   codex.Thread
	config   *config.Config
	policy   *access.Policy
	models   models
	warnings []schema.Text
}

// resolve works out a call's plan from its settings and Codex's config. It starts no program.
func (c *Consultant) resolve(s Settings, includeDirs []string, defaultEffort schema.Effort) (p plan, err error) {
	defer func() { err = s.Names.Apply(err) }()
	if err := s.Model.Validate(); err != nil {
		return plan{}, schema.Invalidf(schema.FieldModel, "%v", err)
	}
	if err := s.Effort.Validate(); err != nil {
		return plan{}, schema.Invalidf(schema.FieldEffort, "%v", err)
	}
	env := config.Env(c.options.Env)
	p.settings = s
	if id := s.Session.resume; id != "" {
		p.thread = codex.ReadThread(env.CodexHome(), id)
	}
	p.dir = env.Abs(env.Abs("", s.DefaultDir), cmp.Or(s.Dir, p.thread.Dir))
	if err := checkDirectory(schema.FieldDir, p.dir); err != nil {
		return plan{}, err
	}
	own, ownErr := directories(env, schema.FieldIncludeDirs, p.dir, includeDirs)
	shared, sharedErr := directories(env, schema.FieldSharedDirs, "", c.options.IncludeDirs)
	if err := cmp.Or(ownErr, sharedErr); err != nil {
		return plan{}, err
	}
	p.includeDirs = slices.Compact(slices.Sorted(slices.Values(append(own, shared...))))
	p.project = projectAround(env, p.dir, filepath.Clean(s.Dir) != "." || slices.Contains(p.includeDirs, p.dir))

	if p.project == "" {
		p.warnings = append(p.warnings, schema.Textf(
			"Codex could not read %s, which is probably not your project. Name the project with %s.", p.dir,
			schema.FieldDir))
	} else if s.Session.resume != "" && s.Dir == "" && p.thread.Dir == "" {
		p.warnings = append(p.warnings, schema.Textf(
			"The thread's own directory is unknown, so Codex looked at %s. Set %s if that is wrong.", p.dir,
			schema.FieldDir))
	}
	cfg, err := config.Load(env, p.dir)
	if err != nil {
		return plan{}, err
	}
	if s.APIKey != "" {
		cfg = cfg.WithKey(s.APIKey)
	}
	return c.configure(p, cfg, defaultEffort)
}

// forReview returns the plan for reviewing a change in the repository at top, where a review's paths start.
// earlier holds what the change has replaced of the project's config files, as [config.Config.Before] takes it.
func (c *Consultant) forReview(p plan, top string, earlier map[string][]byte) (_ plan, err error) {
	defer func() { err = p.settings.Names.Apply(err) }()
	cfg, err := p.config.Before(earlier)
	if err != nil {
		return plan{}, err
	}
	p.dir = top
	return c.configure(p, cfg, schema.HighEffort)
}

// configure returns p with what follows from a config: its policy and its models.
func (c *Consultant) configure(p plan, cfg *config.Config, defaultEffort schema.Effort) (plan, error) {
	profiles, err := cfg.Profiles(cmp.Or(p.project, p.dir), p.includeDirs...)
	if err != nil {
		return plan{}, err
	}
	roots := p.includeDirs
	if p.project != "" {
		roots = append([]string{p.project}, roots...)
	}
	p.policy = access.New(access.Spec{
		Dir: p.dir, Roots: roots, CodexHome: cfg.Env.CodexHome(), Profiles: profiles,
		Keys: cfg.Keys(c.options.Keys...),
	})
	p.config, p.models = cfg, chooseModels(c.options, p.settings, cfg, p.thread, defaultEffort)
	return p, nil
}

// projectAround returns the repository that holds dir, else dir. Neither counts if it is the
// user's home or the root, except a dir that the caller chose. The result is then empty.
func projectAround(env config.Env, dir string, chosen bool) string {
	tooWide := func(dir string) bool {
		return dir == filepath.Dir(dir) || paths.Fold(dir) == paths.Fold(paths.Resolve(filepath.Clean(env.Home())))
	}
	dir = paths.Resolve(dir)
	switch top, _ := paths.RepositoryTop(dir); {
	case !tooWide(top):
		return top
	case chosen || !tooWide(dir):
		return dir
	}
	return ""
}

// directories makes each of given absolute, and checks that it exists.
func directories(env config.Env, field schema.Field, base string, given []string) (dirs []string, _ error) {
	for _, dir := range given {
		dir = env.Abs(base, dir)
		if err := checkDirectory(field, dir); err != nil {
			return nil, err
		}
		dirs = append(dirs, dir)
	}
	return dirs, nil
}

func checkDirectory(field schema.Field, dir string) error {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return schema.Invalidf(field, "%q is not a directory that can be read", dir).
			WithFix("Give an absolute path that exists")
	}
	return nil
}
