package codex

import (
	"cmp"
	"context"
	"encoding/json"

	"pullcept/seats/internal/adapt"
)

// sandboxPolicy is the protocol's form of Codex's sandbox settings.
type sandboxPolicy struct {
	Type            string   `json:"type"`
	WritableRoots   []string `json:"writableRoots,omitempty"`
	NetworkAccess   bool     `json:"networkAccess,omitempty"`
	ExcludeTmpdir   bool     `json:"excludeTmpdirEnvVar,omitempty"`
	ExcludeSlashTmp bool     `json:"excludeSlashTmp,omitempty"`
}

var sandboxTypes = map[string]string{"read-only": "readOnly", "workspace-write": "workspaceWrite", "danger-full-access": "dangerFullAccess"}

// applyPermissions gives a thread the permissions of the server's settings, which have the
// account's options in them.
func (r *serverSeat) applyPermissions(ctx context.Context, c *conn, thread string) error {
	var read struct {
		Config struct {
			Approval  json.RawMessage `json:"approval_policy"`
			Reviewer  json.RawMessage `json:"approvals_reviewer"`
			Sandbox   string          `json:"sandbox_mode"`
			Workspace struct {
				Roots           []string `json:"writable_roots"`
				Network         bool     `json:"network_access"`
				ExcludeTmpdir   bool     `json:"exclude_tmpdir_env_var"`
				ExcludeSlashTmp bool     `json:"exclude_slash_tmp"`
			} `json:"sandbox_workspace_write"`
		}
	}
	if err := c.call(ctx, "config/read", map[string]string{"cwd": r.Dir}, &read); err != nil {
		return err
	}
	mode, workspace := read.Config.Sandbox, read.Config.Workspace
	for _, folder := range r.options.folders {
		mode, workspace.Roots = cmp.Or(mode, "workspace-write"), append(workspace.Roots, adapt.Absolute(r.Dir, folder))
	}
	policy := sandboxPolicy{Type: sandboxTypes[mode]}
	if mode == "workspace-write" {
		policy = sandboxPolicy{policy.Type, workspace.Roots, workspace.Network, workspace.ExcludeTmpdir, workspace.ExcludeSlashTmp}
	}
	return c.call(ctx, "thread/settings/update", struct {
		Thread   string          `json:"threadId"`
		Approval json.RawMessage `json:"approvalPolicy,omitempty"`
		Reviewer json.RawMessage `json:"approvalsReviewer,omitempty"`
		Sandbox  sandboxPolicy   `json:"sandboxPolicy,omitzero"`
	}{thread, read.Config.Approval, read.Config.Reviewer, policy}, nil)
}
