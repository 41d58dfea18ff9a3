// Command reference writes the API reference and the CLI reference into a folder.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"
)

const notice = "<!-- Made by `make generate`. DO NOT EDIT. -->\n\n"

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: reference FOLDER")
	}
	if err := write(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func write(folder string) error {
	api, err := apiPage()
	if err != nil {
		return err
	}
	return errors.Join(
		os.MkdirAll(folder, 0o755),
		os.WriteFile(filepath.Join(folder, "api.md"), []byte(notice+api), 0o644),
		os.WriteFile(filepath.Join(folder, "cli.md"), []byte(notice+cliPage()), 0o644))
}

// prose puts plain text on one line, with nothing in it that Markdown would take for markup.
func prose(text string) string {
	return markup.Replace(strings.Join(strings.Fields(text), " "))
}

var markup = strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`, "~", `\~`)

func code(text string) string { return "`" + text + "`" }

func codes(texts []string) string { return code(strings.Join(texts, "`, `")) }

func link(heading string) string {
	return "[" + heading + "](#" + strings.ReplaceAll(strings.ToLower(heading), " ", "-") + ")"
}

func tableRow(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

func tableHead(titles ...string) string {
	return "\n" + tableRow(titles...) + strings.Repeat("|---", len(titles)) + "|\n"
}
