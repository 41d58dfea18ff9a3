// Package version holds the release name that the linker stamps on a build.
package version

// Version is "dev" unless the build sets it.
var Version = "dev"
