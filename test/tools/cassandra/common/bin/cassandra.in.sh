# shellcheck shell=sh disable=SC2034 # the scripts that read this one use its variables
# What the server and nodetool share.

: "${CASSANDRA_HOME:=$(dirname "$0")/..}"
: "${CASSANDRA_CONF:=$CASSANDRA_HOME/conf}"

JAVA=${JAVA_HOME:+$JAVA_HOME/bin/}java

# The server finds its configuration files on the class path.
CLASSPATH=$CASSANDRA_CONF
for jar in "$CASSANDRA_HOME"/lib/*.jar; do
  CLASSPATH=$CLASSPATH:$jar
  case ${jar##*/} in
  jamm-*) jamm=$jar ;;
  cassandra-all-*) version=${jar##*-} version=${version%.jar} ;;
  esac
done
CLASSPATH=$CLASSPATH${EXTRA_CLASSPATH:+:$EXTRA_CLASSPATH}

# options KIND prints the flags for "server" or "clients". An installation has one Java's files.
options() {
  grep -h '^-' "$CASSANDRA_CONF"/jvm*-"$1".options
}
