// Package agent is the part of the program inside database pods that every engine shares.
package agent

// What a pod gives its agent. Old agents live long, so none of this may change its meaning.
const (
	// BinDir is where the init container copies the agent, as Binary.
	BinDir = "/opt/theseus/bin"
	Binary = BinDir + "/theseus-agent"
	// RunDir is scratch space in memory, for files that hold secrets.
	RunDir = "/opt/theseus/run"
	// SecretDir holds the files below. The kubelet keeps them up to date.
	SecretDir           = "/opt/theseus/secrets" //nolint:gosec // a path
	ClientPasswordFile  = "client-password"
	ControlPasswordFile = "control-password"
	// CredentialsFile holds a credentials.Set.
	CredentialsFile = "credentials"
	// DataDir is the member's volume, or an empty folder that lasts as long as the pod.
	DataDir = "/data"

	// EnvPodIP holds the pod's address.
	EnvPodIP = "THESEUS_POD_IP"
	// EnvSettings holds the server's settings, as a JSON object of strings.
	EnvSettings = "THESEUS_SETTINGS"

	// EnvAnnouncedHost and EnvAnnouncedPort hold where outside clients are to be sent. Either may be empty.
	EnvAnnouncedHost = "THESEUS_ANNOUNCED_HOST"
	EnvAnnouncedPort = "THESEUS_ANNOUNCED_PORT"

	// Port serves ReadyPath to anyone, and all else to the holder of the control password or its Token.
	Port      = 7400
	ReadyPath = "/readyz"
	// ReceiptPath serves a credentials.Receipt.
	ReceiptPath = "/v1/credentials"

	// ExitNeedsNewPod is the status with which the agent says that it is not safe to start the
	// server in this pod again.
	ExitNeedsNewPod = 75
)
