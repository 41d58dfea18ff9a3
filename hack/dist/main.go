// Command dist builds the files of a release from the working directory. See docs/install.md.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"

	"theseus.dev/theseus/hack/image"
	"theseus.dev/theseus/test/tools"
)

func main() {
	r := release{root: ".", operator: image.Operator{Source: "."}, progress: os.Stderr}
	flag.StringVar(&r.out, "out", "", "the folder to fill, which must be empty or absent")
	flag.StringVar(&r.operator.Version, "version", "", "the release's name, such as v1.2.3")
	flag.StringVar(&r.repository, "repository", "", "the image's name, without a tag")
	flag.StringVar(&r.url, "url", "", "the folder from which krew will download the archives")
	flag.Parse()
	for _, text := range flag.Args() {
		r.platforms = append(r.platforms, platform(text))
	}
	if err := run(context.Background(), r); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, r release) (err error) {
	if err := r.check(); err != nil {
		return err
	}
	if err := tools.Install(ctx, r.progress, "helm", "jolokia"); err != nil {
		return err
	}
	if r.helm, err = tools.Find("helm"); err != nil {
		return err
	}
	if r.operator.Jolokia, err = tools.FindJolokia(); err != nil {
		return err
	}
	return r.build(ctx)
}
