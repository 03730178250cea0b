package tools

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/codex-security-cloud-mcp/internal/cloud"
	"github.com/ask-codex-mcp/ask-codex-mcp/cmd/internal/serve"
)

type metadataArgs struct {
	Repo              string `json:"repo,omitempty" jsonschema_description:"A repository URL: list only its authors."`
	ForceRefreshRepos bool   `json:"forceRefreshRepos,omitempty" jsonschema_description:"Have the service renew its list of repositories."`
}

type metadata struct {
	Repos   []string       `json:"repos" jsonschema_description:"Repository URLs."`
	Authors []cloud.Author `json:"authors"`
}

func listMetadata(client *cloud.Client) serve.Tool {
	return serve.Spec[metadataArgs, metadata]{
		Name:        "list_security_metadata",
		Description: "List the repositories, and up to 100 commit authors, by which list_findings can filter.",
		Annotations: reading("List repositories and authors"),
		Run: func(ctx context.Context, _ *serve.Call, in metadataArgs) (metadata, error) {
			var out metadata
			both, ctx := errgroup.WithContext(ctx)
			both.Go(func() (err error) {
				out.Repos, err = client.Repos(ctx, in.ForceRefreshRepos)
				return err
			})
			both.Go(func() (err error) {
				out.Authors, err = client.Authors(ctx, in.Repo)
				return err
			})
			err := both.Wait()
			return out, err
		},
	}.Tool()
}
