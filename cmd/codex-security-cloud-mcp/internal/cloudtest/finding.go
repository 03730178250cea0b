package cloudtest

type object = map[string]any

// Finding is what can differ between the mock service's findings.
type Finding struct {
	HID, Repo, Status, Criticality, Author, Reason string
	Version                                        int
	// Diff is empty if no patch was generated.
	Diff, CommitMessage string
	// ReadsUntilPR is the read, counted from a request for a pull request, that
	// first shows it. With 0, the answer to the request does.
	ReadsUntilPR int

	prRequested bool
}

// Sample returns an open finding without a patch.
func Sample(hid string) Finding {
	return Finding{
		HID: hid, Repo: "https://example.com/acme/shop", Status: "new", Criticality: "high", Author: "ada", Version: 3,
	}
}

// wire returns the finding as the real service would send it.
func (f Finding) wire() object {
	turn := object{"pull_request_data": nil, "output_items": []object{
		{"type": "message", "content": "backend-chatter"},
		{"type": "pr", "output_diff": object{
			"diff": f.Diff, "base_commit_sha": "ba5e", "commit_message": f.CommitMessage,
			"files_modified": 1, "lines_added": 1, "lines_removed": 0,
		}},
	}}
	if f.prRequested && f.ReadsUntilPR <= 0 {
		turn["pull_request_data"] = object{
			"id": "backend-pr", "number": 7, "url": f.Repo + "/pull/7", "state": "open", "title": "Escape the query",
		}
	}
	return object{
		"id": "backend:" + f.HID, "hid": f.HID, "version": f.Version, "repo_url": f.Repo,
		"status": f.Status, "criticality": f.Criticality, "criticality_reason": "No login is needed.",
		"resolution_reason": f.Reason, "updated_at": "2026-01-02T03:04:05Z",
		"commit_analysis": object{
			"title":       "SQL injection in search",
			"description": "## Summary\nThe query is built from user input.\n\n## Impact\nData can be read.",
			"commit_hash": "c0ffee", "still_exists_in_head": "yes",
			"validation_report": nil, "validation_str": "Reproduced.", "last_fix_check_report": "Still present.",
			"attack_path_analysis": object{"steps": []string{"send a quote"}},
			"relevant_lines": []object{{
				"file_path": "search.go", "start_line_number": 10, "end_line_number": 12,
				"comment": "Concatenation.", "content": "db.Query(prefix + q)",
			}},
		},
		"proposed_patch": object{"latest_task": object{"id": "backend-task", "codex_task_turn": object{"turn": turn}}},
	}
}
