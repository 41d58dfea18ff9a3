package fdbworker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"theseus.dev/theseus/internal/agent"
	"theseus.dev/theseus/internal/backup"
	fdbagent "theseus.dev/theseus/internal/engine/fdb/agent"
	"theseus.dev/theseus/internal/plan"
)

const (
	server = "FoundationDB "
	// A restore gets an agent for each bytesPerAgent.
	bytesPerAgent = 1 << 30
	mostAgents    = 4
	// stallPatience is how long a restore that has an error may stand still. The database itself tries for ever.
	stallPatience = 5 * time.Minute
)

// target is the backup's own point, or that of the time asked for. It comes with the files that restore it.
func target(ctx context.Context, job *backup.Job, m backup.Manifest) (point, streamFiles, error) {
	at, err := backup.DetailsOf[point](m.Parts[0])
	if err != nil {
		return at, nil, err
	}
	files, err := listStream(ctx, job.Store, at.Stream)
	if err == nil && !job.Time.IsZero() {
		at.Version, err = clock{job.Store, at.Stream}.versionAt(ctx, job.Time, files)
	}
	if err == nil {
		files, err = needed(ctx, job.Store, files, at)
	}
	return at, files, err
}

func check(ctx context.Context, job *backup.Job, m backup.Manifest, result *backup.Result) error {
	v, err := enter(ctx, job)
	if err != nil {
		return err
	}
	image, err := fdbagent.FindImage(ctx, "")
	if err != nil {
		return err
	}
	if from := m.Parts[0].Server; plan.CompareReleases(image.Release, strings.TrimPrefix(from, server)) < 0 {
		return fmt.Errorf("the backup is from %s, which is newer than %s: set spec.image to that release or a later one", from, image.Release)
	}
	if empty, err := v.db.IsEmpty(ctx); !empty || err != nil {
		return cmp.Or(err, errors.New("the database has keys, and a restore never overwrites data"))
	}
	_, files, err := target(ctx, job, m)
	if err != nil {
		return err
	}
	result.Parts = int(min(1+m.Bytes()/bytesPerAgent, mostAgents))
	unchecked, err := verify(ctx, job.Store, files)
	if unchecked > 0 {
		result.Note = "no backup has a checksum for " + plan.Count(unchecked, "file") + " of the stream, which the restore also reads"
	}
	return err
}

// verify reads the files once before fdbrestore does, which would take a changed byte for data.
// Those of another time than the backup's own may be listed by other backups, or by none yet.
func verify(ctx context.Context, store *backup.Store, files streamFiles) (unchecked int, err error) {
	entries, err := store.Siblings(ctx)
	listed := map[string]backup.File{}
	for _, entry := range entries {
		for _, f := range entry.Manifest.Files() {
			listed[f.Key] = f
		}
	}
	for i := 0; i < len(files) && err == nil; i++ {
		if f, found := listed[files[i].key]; found {
			err = store.Download(ctx, f, io.Discard)
		} else {
			unchecked++
		}
	}
	return unchecked, err
}

// load lends the database an agent until its restore is complete. The database is locked until then.
func load(ctx context.Context, job *backup.Job, m backup.Manifest) error {
	v, err := enter(ctx, job)
	if err != nil {
		return err
	}
	return v.withAgent(ctx, func(ctx context.Context) error {
		var last restoreStatus
		for moved := time.Now(); agent.Pause(ctx, poll); {
			printed, err := v.run(ctx, "fdbrestore", "status")
			s := parseRestoreStatus(printed)
			if s.progress != last.progress {
				last, moved = s, time.Now()
			}
			switch {
			case err != nil || s.state == "completed":
				return err
			case s.state == "aborted":
				return errors.New("the restore was aborted with fdbrestore: delete the cluster with its volumes, and start again")
			case s.failure != "" && time.Since(moved) > stallPatience:
				return errors.New("the restore stands still: " + s.failure)
			case s.state == "" && job.Part == 0:
				err = v.beginRestore(ctx, m)
			}
			if err := cmp.Or(err, v.refresh(ctx)); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
}

// beginRestore is refused by a database that has keys, or a restore under way.
func (v visit) beginRestore(ctx context.Context, m backup.Manifest) error {
	at, _, err := target(ctx, v.Job, m)
	if err == nil {
		_, err = v.run(ctx, "fdbrestore", "start", "-r", v.bucket.url(at.Stream), "--version", strconv.FormatInt(at.Version, 10))
	}
	return err
}

// restoreStatus is empty if there is no restore.
type restoreStatus struct{ state, progress, failure string }

var restoreLine = regexp.MustCompile(`State: (queued|starting|running|completed|aborted) +(.*?) +LastError: (?:None|'(.*)')`)

func parseRestoreStatus(printed string) restoreStatus {
	if found := restoreLine.FindStringSubmatch(printed); found != nil {
		return restoreStatus{found[1], found[2], found[3]}
	}
	return restoreStatus{}
}
