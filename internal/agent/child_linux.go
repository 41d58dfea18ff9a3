package agent

import "syscall"

// diesWithParent keeps a server from running on unsupervised where the agent is not process 1.
func diesWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
