// A stand-in for the real module, quick to build for any architecture.
module theseus.dev/theseus

go 1.26.0
