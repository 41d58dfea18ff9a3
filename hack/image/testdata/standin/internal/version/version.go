package version

var Version = "unset"
