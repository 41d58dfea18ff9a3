package main

import (
	"strings"

	"theseus.dev/theseus/internal/agent"
)

func install(args []string) error {
	var with []string
	for _, arg := range args {
		file, ok := strings.CutPrefix(arg, "--with=")
		if !ok || file == "" {
			return errUsage
		}
		with = append(with, file)
	}
	return agent.Install(agent.Binary, with...)
}
