package agent

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"theseus.dev/theseus/internal/credentials"
)

const (
	credentialsPoll = time.Second
	// startPoll keeps short the time for which a new server lacks its users.
	startPoll = 10 * time.Millisecond
)

// Credentials reads the set that the kubelet last delivered.
func (p Pod) Credentials() (credentials.Set, error) {
	stored, err := os.ReadFile(filepath.Join(p.SecretDir, CredentialsFile))
	if err != nil {
		return credentials.Set{}, err
	}
	set, err := credentials.Parse(stored)
	if err != nil || !set.IsWhole() {
		return set, fmt.Errorf("the file %s is damaged", CredentialsFile)
	}
	return set, nil
}

// Keeper keeps one server's credentials like the pod's. It is their only writer, and the pod's
// are never older than the server's, so a restart takes nothing back.
type Keeper struct {
	Pod Pod
	// Apply gives a set to the server. It returns an error if it should be tried again.
	Apply func(context.Context, credentials.Set) (refused string, err error)
	Log   io.Writer

	receipt atomic.Pointer[credentials.Receipt]
}

// Run works until ctx is done.
func (k *Keeper) Run(ctx context.Context) {
	for wait := startPoll; ctx.Err() == nil; wait = min(wait+wait/8, credentialsPoll) {
		if err := k.update(ctx); err == nil {
			wait = credentialsPoll
		} else if wait == credentialsPoll && ctx.Err() == nil {
			fmt.Fprintln(k.Log, "theseus-agent: applying credentials:", err)
		}
		Pause(ctx, wait)
	}
}

func (k *Keeper) update(ctx context.Context) error {
	set, err := k.Pod.Credentials()
	if last := k.receipt.Load(); err != nil || last != nil && last.Edition == set.Edition {
		return err
	}
	refused, err := k.Apply(ctx, set)
	if err == nil {
		k.receipt.Store(&credentials.Receipt{Edition: set.Edition, Refused: refused})
	}
	return err
}

// Receipt fails until the server has been given its first set.
func (k *Keeper) Receipt(context.Context) (credentials.Receipt, error) {
	if receipt := k.receipt.Load(); receipt != nil {
		return *receipt, nil
	}
	return credentials.Receipt{}, errors.New("the server has yet to get its credentials")
}

// GetReceipt asks the agent at host:port.
func GetReceipt(ctx context.Context, address, bearer string) (credentials.Receipt, error) {
	receipt, err := Get[credentials.Receipt](ctx, address, ReceiptPath, bearer)
	if err != nil {
		if info, infoErr := Get[Info](ctx, address, InfoPath, bearer); infoErr == nil && !slices.Contains(info.Capabilities, ReceiptPath) {
			err = errors.New("its agent is too old to change them: restart the member")
		}
	}
	return receipt, err
}
