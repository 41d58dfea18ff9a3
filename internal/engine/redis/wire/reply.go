package wire

import (
	"errors"
	"strconv"
	"strings"

	"github.com/valkey-io/valkey-go"
)

// ServerError is an error that a server gave as its reply.
type ServerError string

func (e ServerError) Error() string { return string(e) }

// IsReply tells whether err came from the server, and not from the way to it.
func IsReply(err error) bool { return Said(err, "") }

// Said tells whether err is a server's reply that holds the phrase.
func Said(err error, phrase string) bool {
	reply, ok := errors.AsType[ServerError](err)
	return ok && strings.Contains(string(reply), phrase)
}

// Reply is a server's answer to one command, or the failure to get one.
type Reply struct {
	message valkey.ValkeyMessage
	err     error
}

// Failure is the reply to a command that could not be sent.
func Failure(err error) Reply { return Reply{err: err} }

// FirstError returns the error of the first reply that has one.
func FirstError(replies []Reply) error {
	for _, r := range replies {
		if r.err != nil {
			return r.err
		}
	}
	return nil
}

// Err returns the failure, if there was one.
func (r Reply) Err() error { return r.err }

// Text reads a string.
func (r Reply) Text() (string, error) {
	if r.err != nil {
		return "", r.err
	}
	return r.message.ToString()
}

// Strings reads a list of strings.
func (r Reply) Strings() ([]string, error) {
	if r.err != nil {
		return nil, r.err
	}
	return r.message.AsStrSlice()
}

// Int reads a number.
func (r Reply) Int() (int64, error) {
	if r.err != nil {
		return 0, r.err
	}
	return r.message.ToInt64()
}

// Page reads the reply to a SCAN.
func (r Reply) Page() (cursor string, keys []string, err error) {
	if r.err != nil {
		return "", nil, r.err
	}
	page, err := r.message.AsScanEntry()
	return strconv.FormatUint(page.Cursor, 10), page.Elements, err
}

// Info reads the text of INFO or CLUSTER INFO.
func (r Reply) Info() (Fields, error) {
	text, err := r.Text()
	return ParseInfo(text), err
}

// Fields reads a list of names, each followed by its value.
func (r Reply) Fields() (Fields, error) {
	if r.err != nil {
		return nil, r.err
	}
	return fieldsOf(r.message)
}

// Records reads a list of what Fields reads.
func (r Reply) Records() ([]Fields, error) {
	items, err := r.items()
	if err != nil {
		return nil, err
	}
	records := make([]Fields, len(items))
	for i, item := range items {
		if records[i], err = fieldsOf(item); err != nil {
			return nil, err
		}
	}
	return records, nil
}

func (r Reply) items() ([]valkey.ValkeyMessage, error) {
	if r.err != nil {
		return nil, r.err
	}
	return r.message.ToArray()
}

// fieldsOf leaves out values that are neither strings nor numbers.
func fieldsOf(message valkey.ValkeyMessage) (Fields, error) {
	values, err := message.AsMap()
	fields := make(Fields, len(values))
	for name, value := range values {
		if number, err := value.ToInt64(); err == nil {
			fields[name] = strconv.FormatInt(number, 10)
		} else if value.IsString() {
			fields[name], _ = value.ToString()
		}
	}
	return fields, err
}

// Numbers reads a list of integers.
func (r Reply) Numbers() ([]int64, error) {
	if r.err != nil {
		return nil, r.err
	}
	return r.message.AsIntSlice()
}
