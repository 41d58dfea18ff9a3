package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"theseus.dev/theseus/internal/backup"
	"theseus.dev/theseus/internal/engine"
	"theseus.dev/theseus/internal/plan"
)

// deepestFolder is how far below its URL a listing looks for clusters.
const deepestFolder = 5

const accessHelp = "It uses the provider's usual credentials, such as AWS_ACCESS_KEY_ID or a profile, and needs no Kubernetes."

// listedBackup is one line of a listing. Its JSON keys are a public interface.
type listedBackup struct {
	URL       string    `json:"url"`
	Cluster   string    `json:"cluster,omitempty"`
	Engine    string    `json:"engine,omitempty"`
	Server    string    `json:"server,omitempty"`
	Began     time.Time `json:"began,omitzero"`
	Ended     time.Time `json:"ended,omitzero"`
	Bytes     int64     `json:"bytes"`
	Encrypted bool      `json:"encrypted"`
	// Problem says why its manifest cannot be read.
	Problem string `json:"problem,omitempty"`
}

func (a *app) backupListCommand() *cobra.Command {
	var output format
	cmd := &cobra.Command{
		Use:     "list URL",
		Short:   "List the backups in a bucket",
		Long:    "List the backups at or below a URL. " + accessHelp,
		Example: a.examples("backup list s3://backups", "those of every cluster", "backup list 's3://backups/shop?endpoint=https://minio.example'", "those of one namespace"),
		Args:    arguments(1, "a bucket", "s3://backups"),
		RunE: func(cmd *cobra.Command, args []string) error {
			listed, err := listBackups(cmd.Context(), args[0])
			switch {
			case err != nil:
				return err
			case output == formatJSON:
				return showJSON(cmd.OutOrStdout(), map[string][]listedBackup{"backups": listed})
			}
			show(cmd.OutOrStdout(), drawBackups(listed)...)
			return nil
		},
	}
	output.addFlag(cmd)
	return cmd
}

func openBucket(ctx context.Context, url string) (*backup.Store, error) {
	location, err := backup.ParseLocation(url)
	if err != nil {
		return nil, fmt.Errorf("the first argument %w", err)
	}
	return backup.Open(ctx, location)
}

func listBackups(ctx context.Context, url string) ([]listedBackup, error) {
	store, err := openBucket(ctx, url)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	entries, err := store.Catalog(ctx, deepestFolder)
	listed := make([]listedBackup, len(entries))
	for i, e := range entries {
		if listed[i].URL = e.Location.String(); e.Problem != nil {
			listed[i].Problem = e.Problem.Error()
			continue
		}
		m := e.Manifest
		listed[i] = listedBackup{listed[i].URL, m.Cluster, m.Engine, m.Parts[0].Server, m.Began, m.Ended, m.Bytes(), m.Recipient != "", ""}
	}
	return listed, err
}

func drawBackups(listed []listedBackup) []string {
	if len(listed) == 0 {
		return []string{"No backups."}
	}
	var rows [][]string
	var problems []string
	for _, b := range listed {
		if b.Problem != "" {
			problems = append(problems, bad.Render("Unreadable:")+" "+b.Problem)
		} else {
			rows = append(rows, []string{b.Cluster, b.Server, b.Began.Format(time.RFC3339), engine.Size(b.Bytes), b.URL})
		}
	}
	return append(table([]string{"CLUSTER", "SERVER", "BEGAN", "SIZE", "URL"}, rows), problems...)
}

func (a *app) backupFetchCommand() *cobra.Command {
	var identity string
	cmd := &cobra.Command{
		Use:     "fetch URL FOLDER",
		Short:   "Download a backup's files and check them, for use with stock tools",
		Long:    "Download a backup into a folder for each member, and check every file. " + accessHelp,
		Example: a.examples("backup fetch s3://backups/shop/cache-redis out", "the newest of one cluster"),
		Args:    arguments(2, "a backup and a folder", "s3://backups/shop/cache-redis out"),
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := fetchBackup(cmd.Context(), args[0], args[1], identity)
			if err == nil {
				show(cmd.OutOrStdout(), fmt.Sprintf("Backup %s is whole: %s, %s, in %s.", m.ID, plan.Count(len(m.Files()), "file"), engine.Size(m.Bytes()), args[1]))
			}
			return err
		},
	}
	cmd.Flags().StringVarP(&identity, "identity", "i", "", "the file with the key of an encrypted backup")
	return cmd
}

func fetchBackup(ctx context.Context, url, folder, identity string) (m backup.Manifest, err error) {
	store, err := openBucket(ctx, url)
	if err != nil {
		return m, err
	}
	defer store.Close()
	if identity != "" {
		if err := store.UseKey(identity); err != nil {
			return m, err
		}
	}
	if m, err = store.Resolve(ctx); err != nil {
		return m, err
	}
	if err := store.Unlock(m); err != nil {
		return m, err
	}
	if used, _ := os.ReadDir(folder); len(used) > 0 {
		return m, fmt.Errorf("%s is not empty: name a new folder", folder)
	}
	for _, part := range m.Parts {
		for _, f := range part.Files {
			f.Name = filepath.Join(cmp.Or(part.Member, "."), f.Name)
			if err := store.Save(ctx, f, folder); err != nil {
				return m, err
			}
		}
	}
	return m, nil
}
