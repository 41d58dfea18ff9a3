package controller

import (
	"errors"
	"log/slog"
	"os"
	"runtime/debug"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"theseus.dev/theseus/internal/engine"
)

// gcPercent trades a little time for memory, since nearly all of the heap is caches and connections that last.
const gcPercent = 30

// Command returns the subcommand that runs the operator.
func Command(engines []engine.Kind) *cobra.Command {
	var options Options
	cmd := &cobra.Command{
		Use:   "operator",
		Short: "Run the operator, as the chart does",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if options.MaxDataMoves < 0 {
				return errors.New("--max-data-moves must not be negative: 0 means no cap")
			}
			debug.SetGCPercent(gcPercent)
			logger := logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, nil))
			log.SetLogger(logger)
			klog.SetLogger(logger)
			restConfig, err := config.GetConfig()
			if err != nil {
				return err
			}
			return Run(signals.SetupSignalHandler(), restConfig, options, engines)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.AgentImage, "agent-image", "", "the image from which database pods copy their agent")
	flags.BoolVar(&options.LeaderElect, "leader-elect", false, "act only while holding the Lease")
	flags.StringVar(&options.HealthAddress, "health-address", ":8081", "where to serve /healthz and /readyz")
	flags.StringVar(&options.MetricsAddress, "metrics-address", ":8080", "where to serve /metrics")
	flags.StringVar(&options.ServiceAddress, "service-address", ":10250", "where to serve evictions and snapshots")
	flags.StringVar(&options.Service.Name, "service-name", "theseus", "the Service that leads to --service-address, its certificate's Secret, and the webhook")
	flags.StringVar(&options.Service.Namespace, "service-namespace", "theseus-system", "the namespace of that Service, and of the Lease")
	flags.StringSliceVar(&options.RetireTaints, "retire-taints", nil, "keys of the taints that say that a node is going away with its disks")
	flags.StringSliceVar(&options.Namespaces, "namespaces", nil, "run only the clusters of these namespaces, and never say that a node is free")
	flags.IntVar(&options.MaxDataMoves, "max-data-moves", 4, "how many clusters may move data at once; 0 means no cap")
	cobra.CheckErr(cmd.MarkFlagRequired("agent-image"))
	return cmd
}
