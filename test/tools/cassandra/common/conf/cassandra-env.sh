# shellcheck shell=sh disable=SC2154 # bin/cassandra.in.sh sets $version and $jamm
# The options that follow from the environment.

# As with the distribution, Java does not start unless it can write this log.
: "${CASSANDRA_LOG_DIR:=$CASSANDRA_HOME/logs}"
mkdir -p "$CASSANDRA_LOG_DIR"
JVM_OPTS="$JVM_OPTS -Xlog:gc=info:file=$CASSANDRA_LOG_DIR/gc.log"

# The distribution's defaults follow the host's memory. Here several servers share a host.
heap=${MAX_HEAP_SIZE:-512M}
JVM_OPTS="$JVM_OPTS -Xms$heap -Xmx$heap"

# The distribution runs 4.1 on CMS, which needs the young generation's size, and 5.0 on G1.
case $version in
4.*)
  if [ "${MAX_HEAP_SIZE:+set}" != "${HEAP_NEWSIZE:+set}" ]; then
    refuse "set both MAX_HEAP_SIZE and HEAP_NEWSIZE, or neither"
  fi
  JVM_OPTS="$JVM_OPTS -Xmn${HEAP_NEWSIZE:-128M}"
  ;;
*)
  [ -z "$HEAP_NEWSIZE" ] || echo "HEAP_NEWSIZE is ignored"
  JVM_OPTS="$JVM_OPTS -XX:MaxDirectMemorySize=${MAX_DIRECT_MEMORY_SIZE:-256M}"
  ;;
esac

export MALLOC_ARENA_MAX="${MALLOC_ARENA_MAX:-4}"

JVM_OPTS="$JVM_OPTS -javaagent:$jamm"
JVM_OPTS="$JVM_OPTS -Dcassandra.jmx.local.port=7199 -Dcom.sun.management.jmxremote.authenticate=false"
JVM_OPTS="$JVM_OPTS $JVM_EXTRA_OPTS"
