# Becomes the program "$2" with the arguments that follow, and leaves a guard behind in the program's session.
# The guard ends the program and all that it started when file 3 closes, and holds file 4 open until they are gone.
# "$1" is a variable in the program's environment that no other process has.

# Lists the processes that are in this session or have inherited the variable, the oldest first, so that no shell
# goes on to its next command. Without /proc it lists none.
candidates() {
	{
		grep -lE "\) [^Z] [0-9]+ [0-9]+ $$ " /proc/[0-9]*/stat
		grep -lF "$1" /proc/[0-9]*/environ
	} | cut -d/ -f3 | sort -nu
}

# Sets $members, and fails if there is none. The guard is not one, nor are the processes that made the list.
# A process that forks and exits can slip through one scan, so an empty one is repeated.
scan() {
	for _ in 1 2; do
		members=
		for pid in $(candidates "$1"); do
			if [ "$pid" != "$guard" ] && [ -e "/proc/$pid" ]; then members="$members $pid"; fi
		done
		if [ -n "$members" ]; then return 0; fi
	done
	return 1
}

guard() {
	read -r guard _ </proc/self/stat
	read -r _ <&3
	# SIGTERM comes a second before SIGKILL, because sudo and docker pass it on.
	if scan "$1"; then
		kill -TERM $members
		for _ in 1 2 3 4 5 6 7 8 9 10; do
			sleep 0.1
			scan "$1" || break
		done
	fi
	while scan "$1"; do
		kill -KILL $members
		sleep 0.05
	done
	kill -KILL 0
}

# The outer subshell exits at once, so that the program has no child that it did not start.
(
	trap '' HUP INT QUIT TERM
	guard "$1" >/dev/null 2>&1 &
)
shift
exec "$@" 3<&- 4>&-
