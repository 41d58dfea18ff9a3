module theseus.dev/theseus

go 1.26.0
