package agent

import (
	"errors"
	"os"
)

// TerminationLog is where the kubelet reads a container's last words.
const TerminationLog = "/dev/termination-log"

// ExitError is a failure that ends the agent with a status of its own.
type ExitError struct {
	Status  int
	Message string
}

func (e *ExitError) Error() string { return e.Message }

// ExitStatus returns the status with which to exit after err.
func ExitStatus(err error) int {
	if exit, ok := errors.AsType[*ExitError](err); ok {
		return exit.Status
	}
	if err != nil {
		return 1
	}
	return 0
}

// LastWords leaves a message for the pod's status. Outside a pod there is no file, and it makes none.
func LastWords(message string) error {
	log, err := os.OpenFile(TerminationLog, os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		return err
	}
	_, err = log.WriteString(message)
	return errors.Join(err, log.Close())
}
