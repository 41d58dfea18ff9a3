package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"theseus.dev/theseus/test/lab"
	"theseus.dev/theseus/test/tools"
)

func load(ctx context.Context, tags []string) error {
	l, err := lab.Open()
	if err != nil {
		return err
	}
	l.Progress = os.Stderr
	for _, tag := range tags {
		loader := loadCassandra
		if strings.HasPrefix(tag, "foundationdb/") {
			loader = loadFoundationDB
		}
		if err := loader(ctx, l, tag); err != nil {
			return err
		}
	}
	return nil
}

func loadCassandra(ctx context.Context, l *lab.Lab, tag string) error {
	if err := tools.Install(ctx, os.Stderr, "cassandra"); err != nil {
		return err
	}
	return l.LoadCassandra(ctx, tag)
}

func loadFoundationDB(ctx context.Context, l *lab.Lab, tag string) error {
	var others string
	for _, variable := range []string{tools.FoundationDBVariable, tools.NextFoundationDBVariable} {
		if os.Getenv(variable) == "" {
			continue
		}
		install, err := tools.FindFoundationDB(ctx, os.Getenv(variable))
		if err != nil {
			return fmt.Errorf("%s: %w", variable, err)
		}
		if install.Image() == tag {
			return l.LoadFoundationDB(ctx, install)
		}
		others += fmt.Sprintf("; %s makes %s", variable, install.Image())
	}
	return fmt.Errorf("%s: set %s to a folder with that release's fdbserver and fdbcli%s", tag, tools.FoundationDBVariable, others)
}
