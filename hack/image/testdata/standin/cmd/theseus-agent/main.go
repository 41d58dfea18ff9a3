package main

import "theseus.dev/theseus/internal/version"

func main() { println("theseus-agent", version.Version) }
