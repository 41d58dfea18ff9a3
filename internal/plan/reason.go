package plan

// Reason is the cause of a wait, as a condition gives it. The values are a public interface.
type Reason string

// The reasons that every engine shares. docs/status.md says what to do about each.
const (
	ReasonProgressing   Reason = "Progressing"
	ReasonPaused        Reason = "Paused"
	ReasonCanary        Reason = "CanaryHeld"
	ReasonReportOnly    Reason = "ReportOnly"
	ReasonOutsideWindow Reason = "OutsideWindow"
	ReasonQueued        Reason = "Queued"
	ReasonVolumeStuck   Reason = "VolumeStuck"
	ReasonPodStuck      Reason = "PodStuck"
	ReasonMemberDown    Reason = "MemberDown"
	ReasonUnsafe        Reason = "Unsafe"
	ReasonInvalidSpec   Reason = "InvalidSpec"
	ReasonBadConfig     Reason = "ConfigRefused"
	ReasonIncompatible  Reason = "IncompatibleImage"
	ReasonIrreversible  Reason = "IrreversibleStep"
	ReasonTaskFailed    Reason = "TaskFailed"
	ReasonDataLost      Reason = "DataLost"
	ReasonBadSecret     Reason = "BadSecret"
	ReasonSecretMissing Reason = "SecretMissing"
	ReasonSplit         Reason = "SplitCluster"

	ReasonFollowing   Reason = "Following"
	ReasonAbandoned   Reason = "Abandoned"
	ReasonCannotAdopt Reason = "CannotAdopt"

	ReasonRestoring      Reason = "Restoring"
	ReasonRestoreFailed  Reason = "RestoreFailed"
	ReasonRestoreRefused Reason = "RestoreRefused"
)
